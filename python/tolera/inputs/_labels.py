"""Tables and labelled arrays: those of pandas, Polars, Arrow and xarray, and of whatever imitates them."""

from collections import Counter
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tolera.inputs._kinds import Kind, is_list, kind_of
from tolera.inputs._lists import LARGE_INTEGER, items_of

_LABELLED_KINDS = (Kind.TABLE, Kind.LABELLED)
_TO_LIST = ("to_pylist", "to_list", "tolist")


class _Axis(NamedTuple):
    noun: str
    labels: Any = None
    dimension: object = None  # its name in xarray


def columns_of(table: Any) -> dict[str, Any]:
    """By name. A label's second column is `label#2`."""
    if hasattr(type(table), "iloc"):
        labelled = table.items()
    elif hasattr(type(table), "column_names"):
        labelled = zip(table.column_names, table.columns, strict=True)
    else:
        labelled = ((label, table[label]) for label in table.columns)
    columns: dict[str, Any] = {}
    seen: Counter[str] = Counter()
    for label, column in labelled:
        name = text = ".".join(map(str, label)) if isinstance(label, tuple) else str(label)
        while name in columns:
            seen[text] += 1
            name = f"{text}#{seen[text] + 1}"
        columns[name] = column
    return columns


def is_one_tensor(table: Any) -> bool:
    """Whether it is a frame of pandas whose columns all have the same dtype of NumPy's numbers."""
    dtypes = set(table.dtypes) if hasattr(type(table), "iloc") else set()
    return len(dtypes) == 1 and all(isinstance(dtype, np.dtype) and dtype.kind in "biufc" for dtype in dtypes)


def refuse_promoted_integers(column: Any, array: NDArray[Any], name: str) -> None:
    """Integers reach NumPy as floats if some are missing, or if they are fields beside floats. Small ones keep."""
    if array.dtype.kind != "f" or isinstance(getattr(column, "dtype", None), np.dtype):
        return
    if not any(hasattr(type(column), method) for method in _TO_LIST) or not (np.abs(array) >= LARGE_INTEGER).any():
        return
    has_gaps = np.isnan(array).any()
    if (has_gaps or array.ndim > 1) and _holds_integers(_as_list(column)):
        cause, cure = ("missing values", "fill or drop them") if has_gaps else ("floats", "compare them separately")
        raise ValueError(f"{name} has {cause}, beside which its integers would be floats; {cure}")


def _holds_integers(item: object) -> bool:
    if isinstance(item, list | dict):
        return any(map(_holds_integers, item.values() if isinstance(item, dict) else item))
    return isinstance(item, int | np.integer)


def is_same_text(column: Any, partner: Any) -> bool:
    """Whether two columns hold no numbers, but text, dates or the like, and the same."""
    if not (_is_text(column) and _is_text(partner) and len(column) == len(partner)):
        return False
    return label_difference(column, partner, ("", "")) is None and _first_difference(column, partner) is None


def _is_text(column: Any) -> bool:
    if is_list(column):
        return all(isinstance(item, str | bytes | None) for item in column)
    # Other tensors have `tolist` too, but hold only numbers and may be on a GPU.
    if not (isinstance(column, np.ndarray) or any(hasattr(type(column), name) for name in ("to_list", "to_pylist"))):
        return False
    return np.ndim(column) == 1 and np.asarray(column).dtype.kind in "OSUMm"


def label_difference(first: object, second: object, names: tuple[str, str]) -> str | None:
    """Why the two cannot be compared by position. Axes meet as in broadcasting; other sizes are the caller's matter."""
    if kind_of(first) is Kind.OTHER or not (_has_labels(first, names[0]) and _has_labels(second, names[1])):
        return None
    if is_list(first) or is_list(second):
        return next(filter(None, (label_difference(*pair, names) for pair in _meeting_items(first, second))), None)
    for one, other in zip(reversed(_axes_of(first)), reversed(_axes_of(second)), strict=False):
        if None not in (one.dimension, other.dimension) and one.dimension != other.dimension:
            return f"{names[0]} has the dimension {one.dimension!r} where {names[1]} has {other.dimension!r}"
        if one.labels is None or other.labels is None or len(one.labels) != len(other.labels):
            continue
        if difference := _first_difference(one.labels, other.labels):
            position, own, others = difference
            return f"{names[0]} labels {one.noun} {position} as {own!r}, but {names[1]} as {others!r}"
    return None


def _has_labels(value: Any, name: str) -> bool:
    items = items_of(value, name) if is_list(value) else [value]
    return any(kind_of(item) in _LABELLED_KINDS for item in items)


def _meeting_items(first: Any, second: Any) -> list[tuple[Any, Any]]:
    """Takes the outermost axis of a list apart. What has fewer axes, or is no list, meets each of its items."""
    ranks = _rank_of(first), _rank_of(second)
    firsts = list(first) if is_list(first) and (ranks[0] >= ranks[1] or not is_list(second)) else [first]
    seconds = list(second) if is_list(second) and (ranks[1] >= ranks[0] or not is_list(first)) else [second]
    return list(zip(firsts, seconds, strict=True) if len(firsts) == len(seconds) else product(firsts, seconds))


def _rank_of(value: Any) -> int:
    if is_list(value):
        return 1 + (_rank_of(value[0]) if len(value) else 0)
    return len(getattr(value, "shape", ()))


def misaligned(difference: str) -> ValueError:
    return ValueError(f"{difference}; align the two first, or pass their to_numpy() to compare by position")


def _axes_of(value: Any) -> list[_Axis]:
    kind = kind_of(value)
    if kind not in _LABELLED_KINDS:
        return []
    rows = _Axis("row", value.index if hasattr(type(value), "iloc") else None)
    if kind is Kind.TABLE:
        return [rows, _Axis("column", value.column_names if hasattr(type(value), "column_names") else value.columns)]
    if rows.labels is not None:
        return [rows]
    return [_Axis(f"its {dimension!r}", value.indexes.get(dimension), dimension) for dimension in value.dims]


def _first_difference(first: Any, second: Any) -> tuple[int, object, object] | None:
    if type(first) is type(second) and hasattr(first, "equals") and first.equals(second):
        return None
    for position, (one, other) in enumerate(zip(_as_list(first), _as_list(second), strict=True)):
        if not _is_same_label(one, other):
            return position, one, other
    return None


def _is_same_label(one: Any, other: Any) -> bool:
    try:
        return one is other or bool(one == other or (one != one and other != other))
    except (TypeError, ValueError):
        return False  # pandas' NA is neither equal nor unequal to anything


def _as_list(column: Any) -> list[Any]:
    for method in _TO_LIST:
        if hasattr(type(column), method):
            return list(getattr(column, method)())
    return list(column) if hasattr(type(column), "__iter__") else list(np.asarray(column))
