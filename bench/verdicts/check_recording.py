"""Neither recording distilgpt2 to a folder nor its replay may keep the outputs in memory, and a kill must show."""

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import models
import torch
from transformers import AutoModelForCausalLM

import tolera

MIB = 1 << 20
CALLS = 40
TOKENS = torch.arange(100, 164)[None]
# A shard of 32 MiB ends with the tensor that fills it, and that tensor is copied once more as it is written.
LIVE_BYTES = 32 * MIB + 2 * TOKENS.numel() * 50257 * 4
# The heap has holes between them.
MOST_BYTES = 2 * LIVE_BYTES


def peak_bytes() -> int:
    (line,) = (line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return int(line.split()[1]) * 1024


class Repeated(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, tokens: Any) -> Any:
        return torch.stack([self.model(tokens).logits.max() for _ in range(CALLS)])


def extra_bytes(model: Any, work: Callable[[], object]) -> int:
    """Beyond a plain run of the model."""
    model(TOKENS)
    Path("/proc/self/clear_refs").write_text("5")  # forgets the earlier peak
    model(TOKENS)
    without = peak_bytes()
    work()
    return peak_bytes() - without


def check_memory(model: Any, folder: Path) -> bool:
    repeated = Repeated(model)

    def record() -> None:
        with tolera.record(repeated, folder):
            repeated(TOKENS)

    reports = []
    recording = extra_bytes(model, record)
    replay = extra_bytes(model, lambda: reports.append(tolera.replay(repeated, folder, (TOKENS,))))
    stored = sum(path.stat().st_size for path in folder.iterdir())
    print(f"beyond the run, recording {stored // MIB} MiB takes {recording // MIB} MiB, and its replay {replay // MIB}")
    return reports[0].ok and max(recording, replay) <= MOST_BYTES


def record_until_killed(folder: Path) -> None:
    model = AutoModelForCausalLM.from_pretrained(models.GPT2)
    model.transformer.h[4].register_forward_pre_hook(lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    with torch.no_grad(), tolera.record(model, folder):
        model(TOKENS)


def check_kill(model: Any, folder: Path) -> bool:
    process = multiprocessing.get_context("spawn").Process(target=record_until_killed, args=(folder,))
    process.start()
    process.join()
    report = tolera.replay(model, folder, (TOKENS,))
    compared = sum(tensor.status == "close" for tensor in report.tensors)
    print(f"after a kill, {compared} tensors replay, and the first caveat is: {report.caveats[0].text}")
    return process.exitcode == -signal.SIGKILL and not report.ok and report.caveats[0].kind == "incomplete"


def main() -> int:
    model = AutoModelForCausalLM.from_pretrained(models.GPT2)
    with torch.no_grad(), tempfile.TemporaryDirectory() as folder:
        results = [check_memory(model, Path(folder) / "whole"), check_kill(model, Path(folder) / "killed")]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
