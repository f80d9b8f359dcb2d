"""All that a call of a model gives back, as tensors: a result of any type, and the arguments that it writes to."""

import dataclasses
import sys
import zlib
from collections.abc import Collection, Iterator
from enum import Enum
from numbers import Integral, Number
from typing import Any, NamedTuple

import numpy as np

from tolera import _core
from tolera.inputs._kinds import is_array
from tolera.inputs._objects import is_setting
from tolera.models._held_tensors import as_torch, children_of, dense, is_object, is_tensor, like_torch

_Keys = tuple[str, ...]


class Value(NamedTuple):
    keys: _Keys
    tensor: Any  # None if the value cannot be read
    held: Any  # as the model has it
    is_optional: bool = False  # the other model need not have it

    @property
    def is_array(self) -> bool:
        return self.tensor is not None and not isinstance(self.held, Number | np.generic | str | bytes | Enum | set)


def values_in(value: object, passed_over: Collection[object] = ()) -> list[Value]:
    """The objects `passed_over` are not entered."""
    return list(_values_of(value, (), False, {id(other) for other in passed_over}))


def _values_of(value: Any, keys: _Keys, is_state: bool, entered: set[int]) -> Iterator[Value]:
    """`is_state` within an object such as a cache, whose flags and labels say how it works and not what it holds."""
    if value is None or id(value) in entered or is_setting(value):
        return
    if isinstance(value, np.ndarray) and value.dtype.kind in "OSU":
        yield from _values_of(value.tolist(), keys, is_state, entered)
    elif (numbers := _as_one_array(value)) is not None:
        yield Value(keys, _tensor_of(numbers), value, is_state and numbers.dtype.kind != "f")
    elif (children := children_of(value)) is not None:
        entered.add(id(value))
        is_state |= is_object(value) and not dataclasses.is_dataclass(value)
        for key, child in children.items():
            yield from _values_of(child, (*keys, str(key)), is_state, entered)
    elif not is_state or is_array(value) or (isinstance(value, Number) and not isinstance(value, bool)):
        yield Value(keys, _tensor_of(value), value, is_state and isinstance(value, Integral))


def _as_one_array(value: object) -> Any:
    """If it is a regular list of numbers of one type, as `tolist` gives."""
    rows, items = [value], value
    while rows and all(type(row) is list and len(row) == len(rows[0]) for row in rows):  # type: ignore[arg-type]
        rows = items = [item for row in rows for item in row]  # type: ignore[attr-defined]
        if any(item is value for item in rows):
            return None
    if items is value or {*map(type, rows)} not in ({bool}, {int}, {float}, {complex}):
        return None
    array = np.array(value)
    return None if array.dtype == object else array


def _tensor_of(value: Any) -> Any:
    """Text is its bytes, so that it must be equal."""
    if is_tensor(value):
        return value
    if isinstance(value, Enum) and not isinstance(value, Number):
        value = value.name
    elif isinstance(value, set | frozenset):
        value = repr(sorted(map(repr, value)))
    if isinstance(value, str | bytes):
        value = np.frombuffer(value.encode(errors="backslashreplace") if isinstance(value, str) else value, np.uint8)
    try:
        return as_torch(np.asarray(value) if isinstance(value, Number) else value, "a result")
    except (TypeError, ValueError, BufferError):
        return None


class Arguments:
    """Made before a call, it tells afterwards which of them were written."""

    def __init__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._all = dict([*enumerate(args), *kwargs.items()])
        self._before = {value.keys: state_of(value.tensor) for value in self._readable()}

    def written(self) -> Iterator[Value]:
        values = self._readable()
        # What the model has removed, as from a cache, is now empty. What it has taken apart has new keys.
        left = {value.keys[:end] for value in values for end in range(len(value.keys) + 1)}
        for keys in self._before:
            if keys not in left:
                yield Value(keys, like_torch(), None)
        for value in values:
            before, after = self._before.get(value.keys), state_of(value.tensor)
            if before is None or before.contents != after.contents:
                yield value
            elif before.version != after.version:
                # It got the values that it had. The other model may round otherwise, and need not write at all.
                yield value._replace(is_optional=True)

    def _readable(self) -> list[Value]:
        return [value for value in values_in(self._all) if value.tensor is not None and not value.tensor.is_meta]


class _State(NamedTuple):
    contents: tuple[Any, ...]
    version: int


def state_of(tensor: Any) -> _State:
    """A checksum also shows the writes of a custom kernel, which leave the version alone."""
    values = dense(tensor).cpu().resolve_conj().resolve_neg().contiguous().reshape(-1)
    checksum = zlib.crc32(_core.to_numpy(values.view(sys.modules["torch"].uint8), "an argument")) if len(values) else 0
    shape = None if tensor.is_nested else tensor.shape
    return _State((shape, tensor.dtype, checksum), 0 if tensor.is_inference() else tensor._version)
