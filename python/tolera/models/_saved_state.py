"""Undoes what a run does to the objects that it can reach, and to the random generators.

The objects are restored in place. A copy of a model would not do, since its hooks and closures lead to the original.
"""

import operator
import random
import sys
import types
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from tolera.inputs._objects import slots_of
from tolera.models._undo import Undo

PLAIN = frozenset((bool, int, float, complex, str, bytes, type(None)))
# Through these a model reaches the whole program.
_CODE = (type, types.ModuleType, types.FunctionType, types.MethodType, types.BuiltinFunctionType)
# Their objects mirror something outside the model, such as a file, a thread or a compiler, which cannot be turned back.
_OUTSIDE_PACKAGES = (
    *("_io.", "io.", "tempfile.", "socket.", "logging.", "weakref.", "_weakrefset."),
    *("threading.", "queue.", "asyncio.", "concurrent.", "multiprocessing.", "subprocess."),
    *("torch._dynamo.", "torch._inductor.", "torch._ops.", "torch.fx.graph.", "triton.", "_pytest."),
)


@contextmanager
def restoring(*roots: object) -> Iterator[None]:
    """Covers attributes and items to any depth, tensors, arrays and generators."""
    from tolera.models._saved_tensors import restoring_tensors

    torch = sys.modules["torch"]
    tensors = []
    seen: dict[int, object] = {}
    waiting = list(roots)
    # Most are empty tables of hooks. A callback for each would keep the garbage collector busy on a large model.
    empty: list[Any] = []
    with Undo() as undo:
        undo.callback(_clear_all, empty)
        while waiting:
            value = waiting.pop()
            cls = type(value)
            if cls in PLAIN or id(value) in seen:
                continue
            seen[id(value)] = value
            if cls not in (dict, OrderedDict, list, set, tuple):
                if _is_outside(cls):
                    continue
                if issubclass(cls, torch.Tensor):
                    tensors.append(value)
                else:
                    undo.callback(_restore_class, value, cls)
                waiting += _save_attributes(value, undo)
                if restore := _saved_contents(value):
                    undo.callback(restore)
            elif cls is not tuple and not value:
                empty.append(value)
                continue
            waiting += _save_items(value, undo)
        with restoring_tensors(tensors):
            yield


@contextmanager
def restoring_random_state(*models: Any) -> Iterator[None]:
    """Of Python, NumPy and PyTorch, on the CPU and on the models' devices."""
    torch = sys.modules["torch"]
    devices = {tensor.device for model in models for tensor in (*model.buffers(), *model.parameters())}
    with Undo() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        for device in devices:
            backend: Any = getattr(torch, torch.device(device).type, None)
            if hasattr(backend, "get_rng_state"):
                undo.callback(backend.set_rng_state, backend.get_rng_state(device), device)
        yield


def _clear_all(containers: list[Any]) -> None:
    for container in containers:
        container.clear()


def _is_outside(cls: type) -> bool:
    if issubclass(cls, sys.modules["torch"].nn.Module):
        return False
    return issubclass(cls, _CODE) or f"{cls.__module__}.".startswith(_OUTSIDE_PACKAGES)


def _restore_class(value: object, cls: type) -> None:
    """A lazy module changes its class in its first call."""
    if type(value) is not cls:
        object.__setattr__(value, "__class__", cls)


def attributes_of(value: object) -> dict[str, Any]:
    """Of an object that is restored. Any other has none."""
    if _is_outside(type(value)):
        return {}
    in_slots = {name: held for name, slot in slots_of(type(value)) for held in _content_of(slot, value)}
    return dict(*_dict_of(value)) | in_slots


def _dict_of(value: object) -> list[Any]:
    """No property or `__getattr__` of the user's runs."""
    has_dict = type(value).__dictoffset__ and hasattr(value, "__dict__")
    return [object.__getattribute__(value, "__dict__")] if has_dict else []


def _save_attributes(value: object, undo: Undo) -> list[object]:
    """Returns what they hold."""
    held = _dict_of(value)
    for _, slot in slots_of(type(value)):
        before = _content_of(slot, value)
        undo.callback(_restore_slot, slot, value, before)
        held += before
    return held


def _content_of(slot: Any, owner: object) -> list[object]:
    try:
        return [slot.__get__(owner)]
    except AttributeError:
        return []


def _restore_slot(slot: Any, owner: object, before: list[object]) -> None:
    if not _are_same(before, _content_of(slot, owner)):
        slot.__set__(owner, *before) if before else slot.__delete__(owner)


def _save_items(value: Any, undo: Undo) -> list[object]:
    """Returns them. They go through the built-in base class, as a subclass may forbid changes."""
    for base in (OrderedDict, dict, list, set, deque, tuple, frozenset):
        if issubclass(type(value), base):
            items = _items_of(value, base)
            if base not in (tuple, frozenset):
                undo.callback(_restore_items, value, base, items)
            return items
    return []


def _items_of(container: Any, base: Any) -> list[object]:
    """Of a mapping, each key and then its value."""
    if base in (OrderedDict, dict):
        return [part for item in base.items(container) for part in item]
    return list(base.__iter__(container))


def _restore_items(container: Any, base: Any, before: list[object]) -> None:
    if _are_same(before, _items_of(container, base)):
        return
    base.clear(container)
    if base in (OrderedDict, dict):
        for key, value in zip(before[::2], before[1::2], strict=True):
            base.__setitem__(container, key, value)
    else:
        (base.update if base is set else base.extend)(container, before)


def _are_same(first: list[object], second: Iterable[object]) -> bool:
    second = list(second)
    return len(first) == len(second) and all(map(operator.is_, first, second))


def _saved_contents(value: Any) -> Callable[[], object] | None:
    """Of an object whose state is neither attributes nor items."""
    cls = type(value)
    if issubclass(cls, np.ndarray) and not issubclass(cls, np.memmap) and value.flags.writeable:
        array = np.ndarray.view(value, np.ndarray)
        return partial(np.copyto, array, array.copy())
    if issubclass(cls, bytearray):
        return partial(value.__setitem__, slice(None), bytes(value))
    if issubclass(cls, sys.modules["torch"].Generator | np.random.RandomState):
        return partial(value.set_state, value.get_state())
    if issubclass(cls, np.random.Generator):
        return partial(setattr, value.bit_generator, "state", value.bit_generator.state)
    if issubclass(cls, random.Random) and not issubclass(cls, random.SystemRandom):
        return partial(value.setstate, value.getstate())
    return None
