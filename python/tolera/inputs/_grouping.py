"""Whether a list or a table is one tensor or several, so that no integer gets the tolerance of a float."""

import re
from numbers import Integral, Number
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tolera.inputs._arrays import export
from tolera.inputs._kinds import Kind, is_list, kind_of
from tolera.inputs._labels import columns_of, is_one_tensor
from tolera.inputs._lists import LARGE_INTEGER, integer_dtype, is_rounded, items_of

MAX_DEPTH = 100

_INTEGER_DTYPE = re.compile(r"^(\w+\.)?u?int\d", re.IGNORECASE)  # as in torch.int32 and UInt8


def goes_by_columns(table: Any, partner: Any) -> bool:
    """A table is one tensor if it faces one, or a table with the same columns, as long as no integer is promoted."""
    kind = kind_of(partner)
    if kind is Kind.TABLE:
        return not (is_one_tensor(table) and is_one_tensor(partner) and list(table.columns) == list(partner.columns))
    if kind is Kind.LIST:
        numbers = _numbers_in(partner)
        if numbers is None or numbers.shape != table.shape:
            return False
        return _would_blur([numbers]) or (bool(numbers.integers) and _promoted(table) is not None)
    return kind is Kind.MAPPING or (partner is None and not is_one_tensor(table))


def goes_by_items(items: Any, partner: Any) -> bool:
    """A list is one tensor if it faces one, or if it and its partner are regular lists of numbers.

    But integers that both sides hold as such must not get the tolerance of the floats beside them.
    """
    if _is_tensor(partner):
        return False
    found = [_numbers_in(side) for side in (items, partner) if is_list(side)]
    regular = [numbers for numbers in found if numbers is not None and not numbers.is_record]
    return len(regular) < len(found) or _would_blur(regular)


def _is_tensor(value: object) -> bool:
    kind = kind_of(value)
    is_array = kind is Kind.OTHER and (hasattr(type(value), "__array__") or hasattr(value, "dtype"))
    return is_array or kind in (Kind.TABLE, Kind.LABELLED)


class _Numbers(NamedTuple):
    shape: tuple[int, ...]
    integers: list[int]
    has_floats: bool
    is_record: bool  # it is or holds a tuple of both, such as (loss, step)

    def promotes_integers(self) -> bool:
        return bool(self.integers) and (self.has_floats or not integer_dtype(min(self.integers), max(self.integers)))


def _would_blur(lists: list[_Numbers]) -> bool:
    """Integers that would even be rounded are left for `stack` to refuse."""
    promoted = [integer for numbers in lists if numbers.promotes_integers() for integer in numbers.integers]
    return any(abs(integer) >= LARGE_INTEGER for integer in promoted) and not any(map(is_rounded, promoted))


def _numbers_in(items: Any, depth: int = 0) -> _Numbers | None:
    """None unless it is a regular list of numbers."""
    kinds = set(map(type, items))
    if kinds == {float}:
        return _Numbers((len(items),), [], True, False)
    if all(issubclass(kind, Number | np.generic) and not issubclass(kind, str | bytes) for kind in kinds):
        whole = {kind for kind in kinds if issubclass(kind, Integral) and not issubclass(kind, np.timedelta64)}
        integers = list(items) if kinds == {int} else [int(item) for item in items if type(item) in whole]
        has_floats = bool(kinds - whole - {np.bool_})
        return _Numbers((len(items),), integers, has_floats, isinstance(items, tuple) and has_floats and bool(whole))
    rows: list[_Numbers] = []
    for item in items:
        row = _numbers_in(item, depth + 1) if is_list(item) and depth < MAX_DEPTH else None
        if row is None or (rows and row.shape != rows[0].shape):
            return None
        rows.append(row)
    return _Numbers(
        (len(rows), *rows[0].shape),
        [integer for row in rows for integer in row.integers],
        any(row.has_floats for row in rows),
        any(row.is_record for row in rows),
    )


def is_integer_tensor(value: Any) -> bool:
    if kind_of(value) is Kind.TABLE:
        return all(map(is_integer_tensor, columns_of(value).values()))
    return _is_tensor(value) and bool(_INTEGER_DTYPE.search(str(getattr(value, "dtype", getattr(value, "type", "")))))


def unpromoted(value: Any) -> object:
    """A list or a table as integers, if large ones would be promoted by floats that are themselves whole."""
    array = _promoted(value)
    return array.astype(np.int64) if array is not None and _is_whole(array) else value


def must_be_listed(tensor: Any, partner: Any) -> bool:
    """Whether a tensor of integers must be taken apart to meet those of a list or a table that also has fractions."""
    if kind_of(partner) not in (Kind.LIST, Kind.TABLE) or kind_of(tensor) is Kind.TABLE:
        return False
    array = _promoted(partner) if is_integer_tensor(tensor) else None
    return array is not None and not _is_whole(array) and array.shape == tuple(np.shape(tensor))


def _promoted(value: Any) -> NDArray[Any] | None:
    """A list or a table as one array, if that has large values and has made floats of integers."""
    try:
        array = export(value, "", False, False)[0]
    except (TypeError, ValueError):
        return None  # to be refused under its name, unless it is skipped
    if not isinstance(array, np.ndarray) or array.dtype.kind != "f":
        return None
    parts = items_of(value, "") if is_list(value) else columns_of(value).values()
    has_integers = any(int in map(type, part) if is_list(part) else _is_integer(part) for part in parts)
    return array if has_integers and (np.abs(array) >= np.float64(LARGE_INTEGER)).any() else None


def _is_whole(array: NDArray[Any]) -> bool:
    return bool(((np.abs(array) < np.float64(2**63)) & (array == np.trunc(array))).all())


def _is_integer(item: object) -> bool:
    return isinstance(item, int) or is_integer_tensor(item)


def are_regular_lists(*sides: Any) -> bool:
    return all(is_list(side) and _numbers_in(side) is not None for side in sides)


def blurred_integers(first: Any, second: Any) -> tuple[int, int] | None:
    """Of two regular lists, the first integers that differ by so little that a float's tolerance may pass them."""
    arrays = [np.array(items, object) for items in (first, second)]
    if arrays[0].shape != arrays[1].shape or not _would_blur(list(filter(None, map(_numbers_in, (first, second))))):
        return None
    for one, other in zip(arrays[0].flat, arrays[1].flat, strict=True):
        if isinstance(one, Integral) and isinstance(other, Integral):
            own, others = int(one), int(other)
            if 0 < abs(own - others) * LARGE_INTEGER <= max(abs(own), abs(others)):
                return own, others
    return None
