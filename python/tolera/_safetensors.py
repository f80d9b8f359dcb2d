"""Writes the safetensors files that hold golden values and recordings. The extension reads their tensors."""

import itertools
import json
import math
import os
import struct
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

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


class Header(NamedTuple):
    dtypes: dict[str, str]  # by the names of the tensors
    metadata: dict[str, str]


def safetensors_pieces(tensors: Mapping[str, Any], metadata: Mapping[str, str]) -> Iterator[Any]:
    """For `_core.replace_file`. They copy one tensor at a time. What the format cannot hold is refused at once."""
    header = json.dumps({_METADATA: dict(metadata), **_records_of(tensors)}, separators=(",", ":")).encode()
    header += b" " * (-len(header) % _HEADER_LENGTH.size)
    contents = (_core.bytes_of(tensor, repr(name)) for name, tensor in tensors.items())
    return itertools.chain([_HEADER_LENGTH.pack(len(header)), header], contents)


def read_header(path: str | os.PathLike[str]) -> Header:
    """Empty if the file is no sound safetensors file; reading its tensors then says why."""
    dtypes = {spelling: dtype for dtype, spelling in _SPELLINGS.items()}
    with open(path, "rb") as file:
        try:
            (length,) = _HEADER_LENGTH.unpack(file.read(_HEADER_LENGTH.size))
            records = dict(json.loads(file.read(min(length, _LONGEST_HEADER))))
            metadata = dict(records.pop(_METADATA, None) or {})
            spellings = {name: str(record["dtype"]) for name, record in records.items()}
            return Header({name: dtypes.get(own, own.lower()) for name, own in spellings.items()}, metadata)
        except (struct.error, LookupError, TypeError, ValueError):
            return Header({}, {})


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
