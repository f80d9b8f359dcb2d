"""Replay by content: a default ONNX export passes, each fault is blamed on its module, and the cost grows linearly."""

import copy
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from replay_cases import Case
from torch import nn
from transformers import WhisperModel

import tolera

MODEL = "openai/whisper-tiny"
MOST_GROWTH = 15
MODULES_IN_ALL = 3000


def chirp(frames: int) -> Any:
    """A spectrogram with a rising tone over noise."""
    bands, times = torch.arange(80.0)[:, None], torch.linspace(0, 80, frames)
    noise = torch.randn(1, 80, frames, generator=torch.Generator().manual_seed(0))
    return torch.exp(-((bands - times) ** 2) / 20) + 0.2 * noise - 0.5


def whisper_cases() -> Iterator[Case]:
    """The export is made once. A weight of the reference is changed instead, which parts the two in the same place."""
    encoder = WhisperModel.from_pretrained(MODEL, dtype=torch.float32).encoder.eval()
    features = chirp(3000)
    with tempfile.TemporaryDirectory() as folder:
        torch.onnx.export(encoder, (features,), path := Path(folder) / "encoder.onnx", verbose=False)
        recording = tolera.record_onnx(path, {"input_features": features})
    yield Case("clean", None, tolera.replay(encoder, recording, (features,)))
    faults: dict[str, Any] = {"layers.1.fc1": lambda w: w.flip(0), "layers.3.self_attn.v_proj": lambda w: 1.1 * w}
    for name, fault in faults.items():
        changed = copy.deepcopy(encoder)
        changed.get_submodule(name).weight.data = fault(changed.get_submodule(name).weight.data)
        yield Case(name, name, tolera.replay(changed, recording, (features,)))


def cpu_seconds(modules: int, is_faulty: bool) -> float:
    """The mean of replays of so many linear layers. The least would leave out garbage collection only for few."""
    torch.manual_seed(0)
    x, model = torch.randn(32, 64), nn.Sequential(*[nn.Linear(64, 64) for _ in range(modules)])
    for layer in model:
        nn.init.orthogonal_(layer.weight)
    with tolera.record(model) as recording:
        model(x)
    nameless = {f"node{turn}": tensor for turn, tensor in enumerate(recording.values())}
    model[modules // 2].weight.data *= 1.2 if is_faulty else 1
    times = []
    for _ in range(MODULES_IN_ALL // modules):
        start = time.process_time()
        report = tolera.replay(model, nameless, (x,), pair="content")
        times.append(time.process_time() - start)
        assert report.first_jump == (str(modules // 2) if is_faulty else None)
    return sum(times) / len(times)


def main() -> int:
    is_right = True
    for is_faulty in (False, True):
        few, many = cpu_seconds(100, is_faulty), cpu_seconds(1000, is_faulty)
        title = "with a fault" if is_faulty else "clean"
        print(f"{title}: 100 modules take {few:.2f} s of CPU, and 1,000 take {many:.2f} s: {many / few:.1f} times")
        is_right &= many <= MOST_GROWTH * few
    for case in whisper_cases():
        faults = case.misjudgements()
        print(f"{MODEL}, {case.name}: {case.share_of_limit():.2f} of a limit", *faults, sep="; ", flush=True)
        is_right &= not faults
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
