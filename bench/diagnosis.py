"""What a failing report costs beside a passing one, on files of awkward shapes: diagnosis.py TOLERA [MiB]"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

RNG = np.random.default_rng(0)


def with_tiles(x: np.ndarray) -> np.ndarray:
    y = x.copy()
    for start in 0.1, 0.7:
        y[tuple(slice(int(start * size), int((start + 0.2) * size) + 1) for size in x.shape)] = 9
    return y


FAULTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "noise": lambda x: x + 1e-3 * np.roll(x, 12_345),
    "unrelated": lambda x: np.roll(x, 12_345) * 0.5,
    "pairs": lambda x: x.reshape(-1, 2)[:, ::-1].reshape(x.shape),
    "shuffled": lambda x: x[RNG.permutation(len(x))] if 2 < len(x) < 1 << 20 else x[::-1],
    "row scales": lambda x: x * RNG.uniform(1, 2, (*x.shape[:-1], 1)).astype(x.dtype),
    "tiles": with_tiles,
    "tiles in noise": lambda x: with_tiles(x + 1e-3 * np.roll(x, 12_345)),
}


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(tolera: str, *arguments: Path | str) -> tuple[float, float, float, str]:
    """The seconds on the clock and of CPU, the MiB at the peak and the kinds found. GNU time starts it small."""
    with tempfile.NamedTemporaryFile("r") as usage:
        command = ["time", "-qo", usage.name, "-f", "%M", tolera, "diff", "--json", *map(str, arguments)]
        start, cpu = time.perf_counter(), cpu_of_children()
        output = subprocess.run(command, capture_output=True, check=False).stdout
        seconds, cpu = time.perf_counter() - start, cpu_of_children() - cpu
        peak = float(usage.read())
    kinds = {pattern["kind"] for tensor in json.loads(output)["tensors"] for pattern in tensor["patterns"]}
    return seconds, cpu, peak / 1024, " ".join(sorted(kinds))


def print_shapes(tolera: str, folder: Path, elements: int) -> None:
    shapes = [(-1,), (-1, 4096), (-1, 256), (-1, 16), (-1, 2), (2, -1), (-1, 32, 32, 4), (-1, *[4] * 8)]
    values = RNG.standard_normal(elements, np.float32)
    actual, expected = folder / "actual.npy", folder / "expected.npy"
    print("\n| Shape | Fault | Found | Times a pass | In CPU time | More MiB |\n|---|---|---|---|---|---|")
    for shape in shapes:
        x = values.reshape(shape)
        np.save(expected, x)
        np.save(actual, x)
        passing = min(run(tolera, actual, expected) for _ in range(3))
        for name, fault in FAULTS.items():
            np.save(actual, np.ascontiguousarray(fault(x)))
            seconds, cpu, peak, kinds = run(tolera, actual, expected)
            ratios = f"{seconds / passing[0]:.1f} | {cpu / passing[1]:.1f} | {peak - passing[2]:.0f}"
            print(f"| {list(x.shape)} | {name} | {kinds} | {ratios} |", flush=True)


def print_swapped(tolera: str, folder: Path) -> None:
    print("| Swapped tensors | Found | Seconds | Of CPU |\n|---|---|---|---|")
    for count in 1000, 10_000:
        values = RNG.standard_normal((count, 16, 16), np.float32)
        for side, shift in ("actual", 1), ("expected", 0):
            np.savez(folder / side, **{f"w.{i}": values[i - shift] for i in range(count)})
        seconds, cpu, _, kinds = run(tolera, folder / "actual.npz", folder / "expected.npz")
        print(f"| {count:,} | {kinds} | {seconds:.2f} | {cpu:.2f} |")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        print_swapped(sys.argv[1], Path(scratch))
        print_shapes(sys.argv[1], Path(scratch), (int(sys.argv[2]) if sys.argv[2:] else 256) << 18)
