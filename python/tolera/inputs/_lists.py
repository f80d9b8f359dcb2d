"""Nested lists as one array. NumPy gives all items one dtype, which must not make two different lists the same."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tolera.inputs._kinds import Kind, is_list, kind_of, refuse_mask

# The default tolerance of f64 reaches the next integer at 10**7. This keeps well clear of it.
LARGE_INTEGER = 10**6

_PYTHON_NUMBERS = {bool, int, float, complex}
_MAX_DEPTH = 64  # NumPy's limit on axes
_FIRST_ROUNDED = 2**53  # every integer below is an f64


def items_of(items: Any, name: str, depth: int = 0) -> Iterator[Any]:
    """All that is no list, at any depth. A list of Python's numbers comes whole, which is much faster."""
    if _is_row(items):
        yield items
        return
    if depth == _MAX_DEPTH:
        raise ValueError(f"{name} is nested more than {_MAX_DEPTH} deep")
    for item in items:
        if is_list(item):
            yield from items_of(item, name, depth + 1)
            continue
        refuse_mask(item, name, "holds")
        if kind_of(item) is Kind.MAPPING:
            raise TypeError(f"{name} holds a {type(item).__name__}; only compare and assert_close take mappings")
        yield item


def map_items(items: Any, convert: Callable[[Any], Any], join: Callable[[list[Any]], Any] = list) -> Any:
    """Converts what `items_of` gives, but for whole lists, and joins the results at each level."""
    if not is_list(items):
        return convert(items)
    return items if _is_row(items) else join([map_items(item, convert, join) for item in items])


def _is_row(items: Any) -> bool:
    return set(map(type, items)) <= _PYTHON_NUMBERS


def stack(items: Any, name: str) -> NDArray[Any]:
    """Of nested lists of numbers and NumPy arrays. Integers stay integers if any dtype holds them all."""
    parts = list(items_of(items, name))
    dtypes = {getattr(part, "dtype", None) for part in parts}
    if len(dtypes) > 1:
        items = map_items(items, _widened)
    try:
        array = np.asarray(items)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} cannot be read as a tensor: {error}") from error
    if array.dtype.kind not in "fc" or array.size == 0:
        return array
    telling = [integer for part in parts for integer in _telling_integers(part)]
    if all(map(_holds_only_integers, parts)) and (dtype := integer_dtype(min(telling), max(telling))):
        return np.array(items, dtype)
    for integer in telling:
        if is_rounded(integer):
            raise ValueError(f"{name} holds {integer}, which NumPy would round beside its other numbers")
    return array


def integer_dtype(least: int, greatest: int) -> str | None:
    if least >= 0 and greatest < 2**64:
        return "uint64"
    return "int64" if least >= -(2**63) and greatest < 2**63 else None


def is_rounded(integer: int) -> bool:
    """By f64. One of over 64 bits counts too, since NumPy does not take it as a number."""
    return abs(integer) >= 2**64 or float(integer) != integer


def _widened(item: Any) -> Any:
    """The dtypes of ml_dtypes have no common dtype with some others, and too narrow a one with the rest."""
    is_extension = hasattr(item, "dtype") and item.dtype.type.__module__ == "ml_dtypes"
    return item.astype(np.float32) if is_extension else item


def _holds_only_integers(part: Any) -> bool:
    if is_list(part):
        return set(map(type, part)) <= {bool, int}
    return bool(np.asarray(part).dtype.kind in "biu")


def _telling_integers(part: Any) -> list[int]:
    """The least, the greatest, and those that may be rounded."""
    if is_list(part):
        return [item for item in part if type(item) in (bool, int)]
    array = np.asarray(part)
    if array.dtype.kind not in "biu" or array.size == 0:
        return []
    large = array[np.abs(array.astype(np.float64)) >= _FIRST_ROUNDED]
    return [int(array.min()), int(array.max()), *large.tolist()]
