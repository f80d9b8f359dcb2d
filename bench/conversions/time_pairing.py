"""Shows that pairing by content takes time in proportion to the number of tensors: time_pairing.py TOLERA

Each row runs the whole command on 1,000 and on 10,000 tensors of one shape under unrelated names, in turns, and gives
the least CPU times. The rows for experts have 6 and 60 layers of 256 experts. Linear is a ratio of 10.
"""

import json
import resource
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Tensors: TypeAlias = NDArray[np.float32]
Sides: TypeAlias = tuple[dict[str, Tensors], dict[str, Tensors]]

ROUNDS = 3
COUNTS = (1_000, 10_000)
SHAPE = (32, 32)
LAYERS = (6, 60)
EXPERTS = 256
MOST_RATIO = 15
RANDOM = np.random.default_rng(1)


def noise_like(tensors: Tensors) -> Tensors:
    return RANDOM.standard_normal(tensors.shape, np.float32)


def as_it_is(tensors: Tensors) -> Tensors:
    return tensors


# What makes expected of normal values, and then actual of expected.
CASES: dict[str, tuple[Callable[[Tensors], Tensors], Callable[[Tensors], Tensors]]] = {
    "the same values": (as_it_is, as_it_is),
    "30% of noise": (as_it_is, lambda e: e + np.float32(0.3) * noise_like(e)),
    "transposed": (as_it_is, lambda e: e.swapaxes(1, 2)),
    "reordered": (as_it_is, lambda e: e.reshape(-1, 2, 2, 8, 32).swapaxes(2, 3).reshape(e.shape)),
    "1% from each other": (lambda x: x[0] + x / np.float32(100), lambda e: e + noise_like(e) / np.float32(10_000)),
    "all identical": (np.ones_like, as_it_is),
}
APART: dict[str, Callable[[Tensors], Tensors]] = {
    "renamed": as_it_is,
    "rounded": lambda e: np.nextafter(e, noise_like(e)),
}


def write_safetensors(path: Path, tensors: dict[str, Tensors]) -> None:
    entries, offset = {}, 0
    for name, tensor in tensors.items():
        entries[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [offset, offset + tensor.nbytes]}
        offset += tensor.nbytes
    header = json.dumps(entries).encode()
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.writelines(tensor.tobytes() for tensor in tensors.values())


def unrelated_names(case: str, count: int) -> Sides:
    shaped, converted = CASES[case]
    expected = shaped(RANDOM.standard_normal((count, *SHAPE), np.float32))
    # The same numbers in another order would be a fault.
    names = [f"node_{count + i}" for i in RANDOM.permutation(count)]
    return dict(zip(names, converted(expected), strict=True)), {
        f"layers.{i}.weight": own for i, own in enumerate(expected)
    }


def experts(form: str, layers: int) -> Sides:
    actual: dict[str, Tensors] = {}
    expected: dict[str, Tensors] = {}
    for layer in range(layers):
        stacks = {part: RANDOM.standard_normal((EXPERTS, *SHAPE), np.float32) for part in ("gate", "up", "down")}
        for part, stack in stacks.items():
            expected |= {f"layers.{layer}.mlp.experts.{i}.{part}_proj.weight": own for i, own in enumerate(stack)}
            if form in APART:
                actual |= {f"blk.{layer}.ffn_{part}.{i}.weight": own for i, own in enumerate(APART[form](stack))}
        if form not in APART:
            actual[f"blk.{layer}.ffn_gate_up_exps.weight"] = np.concatenate([stacks["gate"], stacks["up"]], 1)
            actual[f"blk.{layer}.ffn_down_exps.weight"] = stacks["down"]
    return (expected, actual) if form == "unstacked" else (actual, expected)


def cpu_seconds(command: list[str | Path]) -> float:
    """The command must pass, which it does only if every tensor has found its partner."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ratio_of(tolera: str, label: str, sides: Iterable[Sides], options: list[str], folder: Path) -> float:
    commands: list[list[str | Path]] = []
    for size, both in enumerate(sides):
        paths = folder / f"actual{size}.safetensors", folder / f"expected{size}.safetensors"
        for path, tensors in zip(paths, both, strict=True):
            write_safetensors(path, tensors)
        commands.append([tolera, "diff", *paths, "--pair", "content", *options])
    rounds = [[cpu_seconds(command) for command in commands] for _ in range(ROUNDS)]
    few, many = map(min, zip(*rounds, strict=True))
    print(f"{label:20} {few:.3f} s, ten times as many {many:.3f} s, ratio {many / few:.1f}", flush=True)
    return float(many / few)


def main(tolera: str) -> str | int:
    loose = ["--any-layout", "--max-rel-l2", "0.4"]
    with tempfile.TemporaryDirectory() as scratch:
        ratios = [
            ratio_of(tolera, case, (unrelated_names(case, count) for count in COUNTS), loose, Path(scratch))
            for case in CASES
        ]
        ratios += [
            ratio_of(tolera, f"experts, {form}", (experts(form, layers) for layers in LAYERS), [], Path(scratch))
            for form in (*APART, "stacked", "unstacked")
        ]
    return f"a ratio is over {MOST_RATIO}" if max(ratios) > MOST_RATIO else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
