"""What lies inside an object: a dataclass, a module of PyTorch, a model's cache."""

import functools
import gc
import pickle
import sys
import types
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from numbers import Number
from typing import Any

import numpy as np

from tolera.inputs._kinds import Kind, is_array, is_instance, kind_of

# What says how values are computed or kept, and so rightly differs between a port and its reference.
_SETTINGS = (type, types.ModuleType, types.MethodType, types.BuiltinFunctionType, np.ufunc, np.dtype)
_SETTINGS_OF_TORCH = ("dtype", "device", "layout", "memory_format")
_FUNCTIONS = (types.FunctionType, functools.partial)
_PICKLE_PROTOCOL = 2  # as in PyTorch's files


@dataclass
class OtherValue:
    """A value that is no tensor. It is judged as in a checkpoint."""

    value: object

    @property
    def pickled(self) -> bytes:
        """The extension digests it as it does the values of a checkpoint."""
        try:
            return pickle.dumps(self.value, _PICKLE_PROTOCOL)
        except (pickle.PicklingError, AttributeError, RuntimeError, TypeError):
            return pickle.dumps(repr(self.value), _PICKLE_PROTOCOL)


@dataclass
class QuantisationConfig(OtherValue):
    """Says how the tensors under its name are quantised. It has no value to compare."""

    json: str


class RecordedRun:
    """A mapping of what one run has computed."""

    is_complete: bool
    """Whether the run came to its end."""


INCOMPLETE = OtherValue(None)
"""Among the leaves of a side, it says that they come from a run that did not."""

TIED_COPY = OtherValue(None)
"""After the leaves of a side, it says that the one of its name is a second name for another."""


def members_of(value: Any, partner: object) -> dict[str, Any]:
    if is_instance(value, "torch.nn", "Module"):
        return _members_of_module(value, partner)
    in_slots = {name: slot.__get__(value) for name, slot in slots_of(type(value)) if hasattr(value, name)}
    members = {**in_slots, **getattr(value, "__dict__", {})}
    # What a cached property has left depends on who has asked for it.
    cls = type(value)
    return {
        name: member
        for name, member in members.items()
        if not isinstance(getattr(cls, str(name), None), functools.cached_property)
    }


def slots_of(owner: type) -> list[tuple[str, Any]]:
    return [
        (name, slot)
        for cls in reversed(owner.__mro__)
        if "__slots__" in vars(cls)
        for name, slot in vars(cls).items()
        if isinstance(slot, types.MemberDescriptorType)
    ]


def _members_of_module(module: Any, partner: object) -> dict[str, Any]:
    """Against anything but a module it is its state_dict, since that is what is saved of it."""
    if not is_instance(partner, "torch.nn", "Module"):
        return dict(module.state_dict())
    standard = vars(sys.modules["torch.nn"].Module())
    own = {name: member for name, member in vars(module).items() if name not in standard and holds_tensors(member)}
    if type(module).__module__.startswith("bitsandbytes."):
        own = {}  # what it saves has the same scales, under the names that a checkpoint gives them
    return {**module._parameters, **module._buffers, **module._modules, **own, **_saved_specially(module)}


def _saved_specially(module: Any) -> dict[str, Any]:
    """Quantised modules keep scales or packed weights in objects of their own, and give them up only when saved."""
    saved: dict[str, Any] = {}
    if type(module)._save_to_state_dict is not sys.modules["torch.nn"].Module._save_to_state_dict:
        module._save_to_state_dict(saved, "", False)
    return saved


def tensors_beside(container: object, items: dict[Any, Any]) -> dict[str, Any]:
    """The attributes of a dict's or a list's subclass that hold further tensors."""
    return {
        name: member
        for name, member in members_of(container, None).items()
        if member is not container and name not in items and holds_tensors(member)
    }


def is_setting(value: object) -> bool:
    if isinstance(value, _FUNCTIONS):
        return not holds_tensors(value)
    return isinstance(value, _SETTINGS) or any(is_instance(value, "torch", name) for name in _SETTINGS_OF_TORCH)


def is_other_value(value: object) -> bool:
    """Of a member that cannot be taken apart. What hides tensors is left to be refused as a tensor."""
    if isinstance(value, str | bytes | Enum):
        return not isinstance(value, Number)
    return kind_of(value) is Kind.OTHER and not isinstance(value, Number) and not holds_tensors(value)


def holds_tensors(value: object) -> bool:
    seen = {id(value): value}
    waiting = [value]
    while waiting:
        current = waiting.pop()
        if isinstance(current, _SETTINGS):
            continue
        if is_array(current):
            return True
        for referent in _referents_of(current):
            if id(referent) not in seen:
                seen[id(referent)] = referent
                waiting.append(referent)
    return False


def _referents_of(value: object) -> Iterator[object]:
    # Through its globals, a function reaches the whole program.
    if isinstance(value, types.FunctionType):
        yield from (value.__closure__, value.__defaults__, value.__kwdefaults__)
    else:
        yield from gc.get_referents(value)
