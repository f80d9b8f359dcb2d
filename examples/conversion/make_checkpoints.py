"""Writes the bundled sample: a tiny random Llama in bf16, and a right and a buggy conversion of it to GPTQ int4.

Usage: python3 make_checkpoints.py [FOLDER]
"""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

GROUP = 32
CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "model_type": "llama",
    "dtype": "bfloat16",
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 128,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000.0,
    "tie_word_embeddings": True,
}
QUANTIZATION = {
    "quant_method": "gptq",
    "checkpoint_format": "gptq",
    "bits": 4,
    "group_size": GROUP,
    "sym": False,
    "desc_act": False,
}
LAYER = {
    "input_layernorm": (32,),
    "self_attn.q_proj": (32, 32),
    "self_attn.k_proj": (16, 32),
    "self_attn.v_proj": (16, 32),
    "self_attn.o_proj": (32, 32),
    "post_attention_layernorm": (32,),
    "mlp.gate_proj": (96, 32),
    "mlp.up_proj": (96, 32),
    "mlp.down_proj": (32, 96),
}


def random_weights() -> dict[str, torch.Tensor]:
    layers = {f"layers.{layer}.{name}": shape for layer in range(2) for name, shape in LAYER.items()}
    shapes = {"embed_tokens": (64, 32), **layers, "norm": (32,)}
    values = {
        name: torch.randn(shape) / 50 if len(shape) == 2 else 1 + torch.randn(shape) / 8
        for name, shape in shapes.items()
    }
    return {f"model.{name}.weight": value.bfloat16() for name, value in values.items()}


def pack(codes: torch.Tensor) -> torch.Tensor:
    """Packs each eight codes of a row into one word, from the lowest bit up."""
    return (codes.long().unflatten(1, (-1, 8)) << torch.arange(0, 32, 4)).sum(-1).int()


def quantise(weight: torch.Tensor, zero_point_offset: int) -> dict[str, torch.Tensor]:
    groups = weight.float().unflatten(1, (-1, GROUP))
    low, high = groups.aminmax(dim=-1, keepdim=True)
    scales = ((high - low) / 15).half()
    zero_points = (-low / scales).round()
    codes = ((groups / scales).round() + zero_points).clamp(0, 15)
    return {
        "qweight": pack(codes.flatten(1)).T.contiguous(),
        "qzeros": pack(zero_points[..., 0].T + zero_point_offset).contiguous(),
        "scales": scales[..., 0].T.contiguous(),
        "g_idx": torch.arange(weight.shape[1], dtype=torch.int32) // GROUP,
    }


def convert(weights: dict[str, torch.Tensor], buggy_module: str | None = None) -> dict[str, torch.Tensor]:
    converted: dict[str, torch.Tensor] = {}
    for name, weight in weights.items():
        module = name.removesuffix(".weight")
        if module.endswith("_proj"):
            offset = 0 if module == buggy_module else -1  # the bug: GPTQ's layout stores each zero point less one
            converted |= {f"{module}.{part}": tensor for part, tensor in quantise(weight, offset).items()}
        else:
            converted[name] = weight
    return converted


def save(folder: Path, weights: dict[str, torch.Tensor], **settings: object) -> None:
    folder.mkdir(exist_ok=True)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(CONFIG | settings, indent=2) + "\n")


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    torch.manual_seed(0)
    original = random_weights()
    save(folder / "original", original)
    save(folder / "int4", convert(original), quantization_config=QUANTIZATION)
    save(folder / "int4-buggy", convert(original, "model.layers.1.mlp.down_proj"), quantization_config=QUANTIZATION)
