"""Shows that `tolera diff` takes time in proportion to the number of tensors and files: file_scaling.py TOLERA

Each row compares an input with itself at two sizes, in turns, and gives the best times. Linear is a ratio of 10.
"""

import json
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

ROUNDS = 3
DATA = struct.pack("<16f", *range(16))
NPY_HEADER = b"{'descr': '<f4', 'fortran_order': False, 'shape': (16,)}\n"
NPY = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(NPY_HEADER)) + NPY_HEADER + DATA


def write_safetensors(path: Path, count: int) -> None:
    entries = {
        f"layers.{i}.weight": {"dtype": "F32", "shape": [16], "data_offsets": [i * len(DATA), (i + 1) * len(DATA)]}
        for i in range(count)
    }
    header = json.dumps(entries).encode()
    path.write_bytes(struct.pack("<Q", len(header)) + header + DATA * count)


def write_npz(path: Path, count: int) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for i in range(count):
            archive.writestr(f"layers.{i}.weight.npy", NPY)


def write_folder(path: Path, count: int) -> None:
    path.mkdir()
    for i in range(count):
        (path / f"layer{i}.npy").write_bytes(NPY)


def seconds_for(tolera: str, path: Path) -> float:
    start = time.perf_counter()
    subprocess.run([tolera, "diff", path, path], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def measure(tolera: str, title: str, write: Callable[[Path, int], None], count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small"), Path(folder, "large")
        write(small, count // 10)
        write(large, count)
        rounds = [(seconds_for(tolera, small), seconds_for(tolera, large)) for _ in range(ROUNDS)]
    tenth, whole = map(min, zip(*rounds, strict=True))
    print(f"{count:,} {title}: {whole:.3f} s, a tenth of them {tenth:.3f} s, ratio {whole / tenth:.1f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    measure(sys.argv[1], "tensors in a safetensors file", write_safetensors, 100_000)
    measure(sys.argv[1], "tensors in a deflated npz file", write_npz, 100_000)
    measure(sys.argv[1], "npy files in a folder", write_folder, 20_000)
