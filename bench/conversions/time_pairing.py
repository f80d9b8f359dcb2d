"""Shows that pairing by content takes time in proportion to the number of tensors: time_pairing.py TOLERA

Each row runs the whole command on 1,000 and on 10,000 tensors of one shape under unrelated names, in turns, and gives
the least CPU times. Linear is a ratio of 10.
"""

import json
import resource
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Tensors: TypeAlias = NDArray[np.float32]

ROUNDS = 3
COUNTS = (1_000, 10_000)
SHAPE = (32, 32)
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


def write_safetensors(path: Path, names: list[str], tensors: Tensors) -> None:
    size = tensors[0].nbytes
    entries = {
        name: {"dtype": "F32", "shape": SHAPE, "data_offsets": [i * size, (i + 1) * size]}
        for i, name in enumerate(names)
    }
    header = json.dumps(entries).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + tensors.tobytes())


def cpu_seconds(command: list[str | Path]) -> float:
    """The command must pass, which it does only if every tensor has found its partner."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ratio_of(tolera: str, case: str, folder: Path) -> float:
    shaped, converted = CASES[case]
    commands: list[list[str | Path]] = []
    for count in COUNTS:
        expected = shaped(RANDOM.standard_normal((count, *SHAPE), np.float32))
        paths = folder / f"actual{count}.safetensors", folder / f"expected{count}.safetensors"
        write_safetensors(paths[0], [f"node_{i}" for i in RANDOM.permutation(count)], converted(expected))
        write_safetensors(paths[1], [f"layers.{i}.weight" for i in range(count)], expected)
        commands.append([tolera, "diff", *paths, "--pair", "content", "--any-layout", "--max-rel-l2", "0.4"])
    rounds = [[cpu_seconds(command) for command in commands] for _ in range(ROUNDS)]
    few, many = map(min, zip(*rounds, strict=True))
    print(f"{case:20} {COUNTS[0]:,} in {few:.3f} s, {COUNTS[1]:,} in {many:.3f} s, ratio {many / few:.1f}")
    return float(many / few)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        ratios = [ratio_of(sys.argv[1], case, Path(scratch)) for case in CASES]
    sys.exit(f"a ratio is over {MOST_RATIO}" if max(ratios) > MOST_RATIO else 0)
