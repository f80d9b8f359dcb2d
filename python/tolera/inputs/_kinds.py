"""What kind of thing an argument is. Its type is asked first, since an attribute dict answers to every name.

No framework is imported here: one that the caller has not loaded cannot have made the argument.
"""

import dataclasses
import logging
import os
import sys
import types
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache, partial
from numbers import Number

_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__", "__dlpack__")
_ARRAY_ATTRIBUTES = ("dtype", *_ARRAY_PROTOCOLS)
# These have attributes, but stand for one value, or for code.
_INDIVISIBLE = (Number, Enum, os.PathLike, type, types.ModuleType, types.FunctionType, partial, logging.Logger)


class Kind(Enum):
    LIST = auto()
    MAPPING = auto()
    TABLE = auto()  # named columns, each with its own dtype: a frame of pandas, Polars or Arrow
    LABELLED = auto()  # one dtype, and labels along its axes: a Series of pandas, or a DataArray of xarray
    INDEXABLE = auto()  # a list, unless the object turns out to offer its memory
    OBJECT = auto()  # it is taken apart by its attributes
    OTHER = auto()


# Looking up a member of an enum would show in the time of a small call.
_INDEXABLE, _OBJECT = Kind.INDEXABLE, Kind.OBJECT


@lru_cache(maxsize=256)
def _kind_of_type(cls: type) -> Kind:
    def has(*names: str) -> bool:
        return all(hasattr(cls, name) for name in names)

    if issubclass(cls, getattr(sys.modules.get("torch.nn"), "Module", ())):
        return Kind.OBJECT
    if issubclass(cls, Mapping):
        return Kind.MAPPING
    if issubclass(cls, Sequence):
        return Kind.OTHER if issubclass(cls, str | bytes | bytearray | memoryview) else Kind.LIST
    if has("columns", "__array__"):
        return Kind.TABLE
    if has("iloc", "__array__") or has("dims", "indexes", "__array__"):
        return Kind.LABELLED
    if any(map(has, _ARRAY_PROTOCOLS)) or issubclass(cls, _INDIVISIBLE):
        return Kind.OTHER
    if has("dtype", "__getitem__") and not dataclasses.is_dataclass(cls):
        return Kind.OTHER
    if has("keys", "__getitem__"):
        return Kind.MAPPING
    if has("__len__", "__getitem__"):
        return Kind.INDEXABLE
    return Kind.OBJECT if cls.__dictoffset__ or has("__slots__") else Kind.OTHER


def kind_of(value: object) -> Kind:
    """Never INDEXABLE."""
    cls: type = type(value)
    kind = _kind_of_type(cls)
    if kind is _INDEXABLE:
        return Kind.OTHER if _offers_memory(value, _ARRAY_ATTRIBUTES) else Kind.LIST
    if kind is _OBJECT and _offers_memory(value, _ARRAY_PROTOCOLS):
        return Kind.OTHER
    return kind


def _offers_memory(value: object, attributes: tuple[str, ...]) -> bool:
    try:
        memoryview(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, BufferError):  # NumPy and JAX raise the last two for the dtypes of ml_dtypes
        return any(getattr(value, name, None) is not None for name in attributes)
    return True


def is_array(value: object) -> bool:
    kind = kind_of(value)
    if kind is Kind.OTHER:
        return not isinstance(value, bytes | type) and _offers_memory(value, _ARRAY_ATTRIBUTES)
    return kind in (Kind.TABLE, Kind.LABELLED)


def is_list(value: object) -> bool:
    return kind_of(value) is Kind.LIST


def is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def refuse_mask(value: object, name: str, verb: str = "is") -> None:
    if is_instance(value, "dask.array", "Array"):
        value = value._meta  # type: ignore[attr-defined]  # of the kind of its blocks
    if is_instance(value, "numpy.ma", "MaskedArray") or is_instance(value, "torch.masked", "MaskedTensor"):
        raise TypeError(f"{name} {verb} a masked array; fill or select its values first, so that no mask is lost")
