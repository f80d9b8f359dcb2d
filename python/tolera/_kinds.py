"""What kind of thing an argument is. Its type is asked first, since an attribute dict answers to every name.

No framework is imported here: one that the caller has not loaded cannot have made the argument.
"""

import sys
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache

_ARRAY_ATTRIBUTES = ("dtype", "__array__", "__array_interface__", "__array_struct__", "__dlpack__")


class Kind(Enum):
    LIST = auto()
    MAPPING = auto()
    TABLE = auto()  # named columns, each with its own dtype: a frame of pandas, Polars or Arrow
    LABELLED = auto()  # one dtype, and labels along its axes: a Series of pandas, or a DataArray of xarray
    INDEXABLE = auto()  # a list, unless the object turns out to offer its memory
    OTHER = auto()


_INDEXABLE = Kind.INDEXABLE  # looking up a member of an enum would show in the time of a small call


@lru_cache(maxsize=256)
def _kind_of_type(cls: type) -> Kind:
    def has(*names: str) -> bool:
        return all(hasattr(cls, name) for name in names)

    if issubclass(cls, Mapping):
        return Kind.MAPPING
    if issubclass(cls, Sequence):
        return Kind.OTHER if issubclass(cls, str | bytes | bytearray | memoryview) else Kind.LIST
    if has("columns", "__array__"):
        return Kind.TABLE
    if has("iloc", "__array__") or has("dims", "indexes", "__array__"):
        return Kind.LABELLED
    if any(map(has, _ARRAY_ATTRIBUTES)):
        return Kind.OTHER
    if has("keys", "__getitem__"):
        return Kind.MAPPING
    return Kind.INDEXABLE if has("__len__", "__getitem__") else Kind.OTHER


def kind_of(value: object) -> Kind:
    """Never INDEXABLE."""
    cls: type = type(value)
    kind = _kind_of_type(cls)
    if kind is not _INDEXABLE:
        return kind
    return Kind.OTHER if _offers_memory(value) else Kind.LIST


def _offers_memory(value: object) -> bool:
    try:
        memoryview(value)  # type: ignore[arg-type]
    except TypeError:
        return any(hasattr(value, name) for name in _ARRAY_ATTRIBUTES)
    return True


def is_list(value: object) -> bool:
    return kind_of(value) is Kind.LIST


def is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def refuse_mask(value: object, name: str, verb: str = "is") -> None:
    if is_instance(value, "dask.array", "Array"):
        value = value._meta  # type: ignore[attr-defined]  # of the kind of its blocks
    if is_instance(value, "numpy.ma", "MaskedArray") or is_instance(value, "torch.masked", "MaskedTensor"):
        raise TypeError(f"{name} {verb} a masked array; fill or select its values first, so that no mask is lost")
