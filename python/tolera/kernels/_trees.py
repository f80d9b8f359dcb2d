"""Walks nested arguments and results."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import torch

from tolera.inputs._kinds import Kind, kind_of
from tolera.inputs._objects import holds_tensors, members_of


def map_leaves(value: Any, change: Callable[[str, Any], Any], name: str, in_module: Any = None) -> Any:
    """A copy of the containers, in which each leaf is `change(its name, leaf)`, or in a module `in_module`'s."""
    if isinstance(value, tuple | list):
        items = [map_leaves(item, change, f"{name}[{i}]", in_module) for i, item in enumerate(value)]
        if isinstance(value, torch.Size):  # which can hold nothing but integers
            return tuple(items)
        return getattr(type(value), "_make", type(value))(items)
    if isinstance(value, Mapping):
        entries = copy.copy(value) if isinstance(value, dict) else {}
        for key, item in value.items():
            entries[key] = map_leaves(item, change, f"{name}[{key!r}]", in_module)
        return entries
    if isinstance(value, torch.nn.Module) and not isinstance(value, torch.jit.ScriptModule):
        module = object.__new__(type(value))
        vars(module).update(vars(value))
        for group in ("_parameters", "_buffers", "_modules"):
            members = vars(value)[group].items()
            vars(module)[group] = {key: map_leaves(each, in_module or change, f"{name}.{key}") for key, each in members}
        return module
    if kind_of(value) is Kind.OBJECT and not callable(value) and holds_tensors(value):
        other = copy.copy(value)
        for key, member in members_of(value, None).items():
            object.__setattr__(other, key, map_leaves(member, change, f"{name}.{key}", in_module))
        return other
    return change(name, value)


def leaves_of(value: Any, name: str) -> dict[str, Any]:
    leaves: dict[str, Any] = {}
    map_leaves(value, leaves.setdefault, name)
    return leaves


def is_real(tensor: Any) -> bool:
    """Whether it holds numbers that are rounded. Floats of one byte are codes, which stay as they are."""
    return bool(tensor.is_complex() or (tensor.is_floating_point() and tensor.itemsize > 1))


def widened(dtype: Any, real: Any) -> Any:
    """`dtype` with at least the digits of `real`, if it holds rounded numbers."""
    is_rounded = dtype.is_complex or (dtype.is_floating_point and dtype.itemsize > 1)
    return torch.promote_types(dtype, real) if is_rounded else dtype


def is_low_precision(dtype: Any) -> bool:
    return bool((dtype.is_floating_point or dtype.is_complex) and dtype.to_real().itemsize < 4)


def short_name(dtype: Any) -> str:
    name = str(dtype).removeprefix("torch.")
    return name.replace("float", "f").replace("uint", "u").replace("int", "i").replace("complex", "c").replace("_", "")


def have_same_bits(a: Any, b: Any) -> bool:
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    if a.is_complex():
        a, b = torch.view_as_real(a.resolve_conj()), torch.view_as_real(b.resolve_conj())
    bits = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}[a.itemsize]
    return bool(torch.equal(a.resolve_neg().view(bits), b.resolve_neg().view(bits)))
