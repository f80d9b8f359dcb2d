"""Writes the safetensors files that hold golden values and recordings. The extension reads their tensors."""

import itertools
import json
import math
import os
import struct
from collections.abc import Mapping
from typing import Any

from tolera import _core

_METADATA = "__metadata__"
_HEADER_LENGTH = struct.Struct("<Q")
_LONGEST_HEADER = 100_000_000  # the format's own limit
_SPELLINGS = {
    "f8e4m3fn": "F8_E4M3",
    "f8e4m3fnuz": "F8_E4M3FNUZ",
    "f8e5m2": "F8_E5M2",
    "f8e5m2fnuz": "F8_E5M2FNUZ",
    "f8e8m0": "F8_E8M0",
}


def write_safetensors(path: str | os.PathLike[str], tensors: Mapping[str, Any], metadata: Mapping[str, str]) -> None:
    """Holds a copy of one tensor at a time. `path` has its old contents until the new ones are complete."""
    header = json.dumps({_METADATA: dict(metadata), **_records_of(tensors)}, separators=(",", ":")).encode()
    header += b" " * (-len(header) % _HEADER_LENGTH.size)
    contents = (_core.bytes_of(tensor, repr(name)) for name, tensor in tensors.items())
    _core.replace_file(path, itertools.chain([_HEADER_LENGTH.pack(len(header)), header], contents))


def read_metadata(path: str | os.PathLike[str]) -> dict[str, str]:
    """Empty if the file is no sound safetensors file; reading its tensors then says why."""
    with open(path, "rb") as file:
        try:
            (length,) = _HEADER_LENGTH.unpack(file.read(_HEADER_LENGTH.size))
            return dict(json.loads(file.read(min(length, _LONGEST_HEADER)))[_METADATA])
        except (struct.error, LookupError, TypeError, ValueError):
            return {}


def _records_of(tensors: Mapping[str, Any]) -> dict[str, Any]:
    if _METADATA in tensors:
        raise ValueError(f"safetensors cannot hold a tensor named {_METADATA!r}")
    records = {}
    end = 0
    for name, tensor in tensors.items():
        dtype, shape = _core.layout_of(tensor, repr(name))
        if dtype == "c128":
            raise TypeError(f"{name!r} is c128, which safetensors cannot hold")
        start, end = end, end + math.prod(shape) * _core.size_of(dtype)
        records[name] = {"dtype": _SPELLINGS.get(dtype, dtype.upper()), "shape": shape, "data_offsets": [start, end]}
    return records
