"""Nested mappings and sequences as flat lists of named tensors."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Number
from typing import Any, TypeAlias

import numpy as np

from tolera._arrays import is_list

Leaves: TypeAlias = list[tuple[str, Any]]

_MAX_DEPTH = 100


def flatten(actual: object, expected: object) -> tuple[Leaves, Leaves]:
    """Names are keys and indices joined by dots, as `tolera diff` names the tensors of a PyTorch file."""
    if hasattr(actual, "dtype") and hasattr(expected, "dtype"):
        return [("", actual)], [("", expected)]
    actual_leaves: Leaves = []
    expected_leaves: Leaves = []
    _collect(actual, expected, (), actual_leaves, "actual")
    _collect(expected, actual, (), expected_leaves, "expected")
    return actual_leaves, expected_leaves


def _collect(value: object, partner: object, path: tuple[str, ...], leaves: Leaves, side: str) -> None:
    """`partner` stands at the same place on the other side; it is None if nothing does."""
    if len(path) > _MAX_DEPTH:
        raise ValueError(f"{side} is nested more than {_MAX_DEPTH} deep, or contains itself")
    if isinstance(value, Mapping):
        for key, item in value.items():
            other = partner.get(key) if isinstance(partner, Mapping) else None
            _collect(item, other, (*path, str(key)), leaves, side)
    elif isinstance(value, Sequence) and _is_container(value, partner):
        others = partner if isinstance(partner, Sequence) and is_list(partner) else ()
        for index, item in enumerate(value):
            _collect(item, others[index] if index < len(others) else None, (*path, str(index)), leaves, side)
    elif not path or not (value is None or _is_same_text(value, partner)):
        leaves.append((".".join(path), value))


def _is_same_text(value: object, partner: object) -> bool:
    return isinstance(value, str | bytes) and isinstance(partner, str | bytes) and value == partner


def _is_container(value: object, partner: object) -> bool:
    """A list is one tensor if it faces an array, or if it and its partner are both regular lists of numbers."""
    if not is_list(value) or hasattr(partner, "dtype"):
        return False
    return _shape_of_numbers(value) is None or (is_list(partner) and _shape_of_numbers(partner) is None)


def _shape_of_numbers(items: Any, depth: int = 0) -> tuple[int, ...] | None:
    kinds = set(map(type, items))
    if all(issubclass(kind, Number | np.generic) and not issubclass(kind, str | bytes) for kind in kinds):
        # A tuple such as (loss, step) is a record: its integers must not get the tolerance of its floats.
        is_record = isinstance(items, tuple) and len({issubclass(kind, Integral) for kind in kinds}) > 1
        return None if is_record else (len(items),)
    shape = None
    for item in items:
        own = _shape_of_numbers(item, depth + 1) if is_list(item) and depth < _MAX_DEPTH else None
        if own is None or shape not in (None, own):
            return None
        shape = own
    return (len(items), *(shape or ()))
