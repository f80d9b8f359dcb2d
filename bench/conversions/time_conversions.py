"""Times `tolera diff`, with no options, on quantised models against their original.

The first table sets it against `cat` on the same cached files. The second sets it against a script that is told the
names and the layouts.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

import gguf
import numpy as np
from check_quantised import make as make_with_scales
from llama_gguf import converted_tensors, download, make

ROUNDS = 5
ROUNDS_AGAINST_CAT = 15
MOST_TIMES_CAT = 4


def by_numpy(path: Path, model: Path) -> float:
    """The largest rel_l2. Its time leaves out Python's start and the imports."""
    stored = {tensor.name: tensor for tensor in gguf.GGUFReader(path).tensors}
    errors = []
    for name, expected in converted_tensors(model):
        actual = gguf.dequantize(stored[name].data, stored[name].tensor_type)
        errors.append(float(np.linalg.norm(actual - expected) / np.linalg.norm(expected)))
    return max(errors)


def by_tolera(tolera: Path, path: Path, model: Path) -> float:
    """The peak memory in MiB."""
    command = [str(tolera), "diff", str(path), str(model), "-q"]
    result = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return int(result.stderr.split()[-1]) / 1024


def seconds_of(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def print_against_cat(tolera: Path, paths: dict[str, Path], model: Path) -> None:
    print(f"| File | tolera | `cat` | Ratio (target: at most {MOST_TIMES_CAT}) | Peak memory |")
    print("|---|---|---|---|---|")
    for kind, path in paths.items():
        files = [*(path.glob("*.safetensors") if path.is_dir() else [path]), *model.glob("*.safetensors")]
        memory = by_tolera(tolera, path, model)  # this also brings the files into the cache
        rounds = [
            (seconds_of(tolera, "diff", path, model), seconds_of("cat", *files)) for _ in range(ROUNDS_AGAINST_CAT)
        ]
        own, cat = (statistics.median(column) for column in zip(*rounds, strict=True))
        ratio = statistics.median(own / cat for own, cat in rounds)
        missed = " (missed)" if ratio > MOST_TIMES_CAT else ""
        print(f"| {kind} | {own * 1000:.0f} ms | {cat * 1000:.0f} ms | {ratio:.1f}{missed} | {memory:.0f} MiB |")
    print(flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tolera", type=Path)
    parser.add_argument("folder", type=Path, help="holds llama.cpp/bin, and keeps the model's files")
    parser.add_argument("python", type=Path, help="has the libraries that quantise.py needs")
    parser.add_argument("kinds", nargs="*", default=["Q8_0", "Q4_K_M", "IQ4_XS"], help="for the second table")
    arguments = parser.parse_args()
    model = download(arguments.folder)
    paths = {kind: make(arguments.folder, kind, arguments.folder / "llama.cpp/bin") for kind in ("Q8_0", "Q4_0")}
    paths |= {kind: make_with_scales(model, kind, arguments.python) for kind in ("int4", "fp8")}
    print_against_cat(arguments.tolera, paths, model)
    print("| File | tolera | Its memory | gguf and NumPy | Ratio | Without gguf's reading of the header |")
    print("|---|---|---|---|---|---|")
    for kind in arguments.kinds:
        path = make(arguments.folder, kind, arguments.folder / "llama.cpp/bin")
        rounds = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            memory = by_tolera(arguments.tolera, path, model)
            after_tolera = time.perf_counter()
            by_numpy(path, model)
            after_numpy = time.perf_counter()
            gguf.GGUFReader(path)
            rounds.append((after_tolera - start, after_numpy - after_tolera, time.perf_counter() - after_numpy, memory))
        own, peer, header, memory = (statistics.median(column) for column in zip(*rounds, strict=True))
        ratios = f"{peer / own:.1f} | {(peer - header) / own:.1f}"
        print(f"| {kind} | {own:.2f} s | {memory:.0f} MiB | {peer:.1f} s | {ratios} |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
