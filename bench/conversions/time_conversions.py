"""Times `tolera diff` of a GGUF file against a script that is told the names and the layouts."""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

import gguf
import numpy as np
from llama_gguf import converted_tensors, download, make

ROUNDS = 5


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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tolera", type=Path)
    parser.add_argument("folder", type=Path, help="holds llama.cpp/bin, and keeps the model's files")
    parser.add_argument("kinds", nargs="*", default=["Q8_0", "Q4_K_M", "IQ4_XS"])
    arguments = parser.parse_args()
    model = download(arguments.folder)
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
