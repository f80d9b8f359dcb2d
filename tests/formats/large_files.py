"""Compares two sparse files of more than 4 GiB and 2^32 elements, in bounded memory: large_files.py TOLERA"""

import json
import os
import resource
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ROWS, COLUMNS = 65_537, 65_539
MEMORY_LIMIT_MIB = 256


def write_zeros(path, header, last):
    with path.open("wb") as file:
        file.write(header)
        file.seek(ROWS * COLUMNS - 1, os.SEEK_CUR)
        file.write(bytes([last]))


def main(tolera):
    npy = str({"descr": "|u1", "fortran_order": False, "shape": (ROWS, COLUMNS)}).encode()
    entry = json.dumps({"w": {"dtype": "U8", "shape": [ROWS, COLUMNS], "data_offsets": [0, ROWS * COLUMNS]}}).encode()
    with tempfile.TemporaryDirectory() as folder:
        actual, expected = Path(folder, "a.npy"), Path(folder, "e.safetensors")
        write_zeros(actual, b"\x93NUMPY\x01\x00" + struct.pack("<H", len(npy)) + npy, 1)
        write_zeros(expected, struct.pack("<Q", len(entry)) + entry, 2)
        result = subprocess.run([tolera, "diff", actual, expected, "--json"], stdout=subprocess.PIPE, check=False)
    resident_mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"peak resident memory: {resident_mib:.0f} MiB")

    assert result.returncode == 1
    (tensor,) = json.loads(result.stdout)["tensors"]
    assert (tensor["elements"], tensor["mismatches"]) == (ROWS * COLUMNS, 1)
    assert tensor["first"] == [{"index": [ROWS - 1, COLUMNS - 1], "actual": 1, "expected": 2}]
    assert resident_mib <= MEMORY_LIMIT_MIB


if __name__ == "__main__":
    main(sys.argv[1])
