"""Writes the bundled sample: RMSNorm in bf16 by a correct kernel and by one with a bug, and its truth in f32.

Usage: python3 make_outputs.py [FOLDER]
"""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

WIDTH = 250
PADDED_WIDTH = 256


def rms_norm(x: torch.Tensor, weight: torch.Tensor, count: int) -> torch.Tensor:
    mean_square = x.float().square().sum(-1, keepdim=True) / count
    return x.float() * (mean_square + 1e-6).rsqrt() * weight.float()


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    torch.manual_seed(0)
    inputs = torch.randn(16, WIDTH).bfloat16(), (1 + torch.randn(WIDTH) / 8).bfloat16()
    outputs = {
        "correct": rms_norm(*inputs, WIDTH).bfloat16(),
        "buggy": rms_norm(*inputs, PADDED_WIDTH).bfloat16(),  # the bug: the padding of the last tile is counted
        "truth": torch.nn.functional.rms_norm(inputs[0].double(), [WIDTH], inputs[1].double(), 1e-6).float(),
    }
    for name, output in outputs.items():
        save_file({"rms_norm": output}, folder / f"{name}.safetensors")
