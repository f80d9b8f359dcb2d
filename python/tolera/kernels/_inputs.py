"""The arguments of a call, taken apart so that a trial can put them together with other tensors and sizes."""

import copy
import inspect
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations
from typing import Any, Literal, TypeAlias

import numpy as np
import torch

from tolera.kernels._memory import span_of
from tolera.kernels._trees import is_real, map_leaves, widened

Side: TypeAlias = Literal["kernel", "reference"]
SIDES = ("kernel", "reference")
# Integers with these names may equal a size by chance.
_NO_SIZE = re.compile(r"(dims?|axis|axes|.*(block|tile|warps|stages|seed).*)(\[\d+\])?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Argument:
    """One tensor. Its `values` may be the user's own memory, and are never written."""

    name: str
    values: Any
    requires_grad: bool
    is_scratch: bool = False
    is_out: bool = False
    # Zeros that the reference ignores, which the kernel may need to be zero.
    is_unread: bool = False
    # A module's parameters and buffers belong to one side, under this key, or to a module that both are passed.
    owner: Side | Literal["both"] | None = None
    key: str = ""
    # Arguments with the same number overlap in memory.
    shared: int | None = None
    # How the kernel's copy is stored, if not as `values` is.
    layout: str | None = None

    @property
    def is_data(self) -> bool:
        return self.owner is None and not self.is_out and is_real(self.values)


@dataclass(frozen=True, eq=False)
class _Slot:
    """Stands for a tensor or an integer. It keeps what was given, so that an object around it still holds a tensor."""

    index: int
    given: Any

    def __call__(self, tensors: Mapping[int, Any], numbers: Sequence[int]) -> Any:
        return numbers[self.index] if isinstance(self.given, int) else tensors[self.index]


@dataclass(frozen=True, eq=False)
class Inputs:
    template: tuple[list[Any], dict[str, Any]]
    tensors: tuple[Argument, ...]
    # The integer arguments that may be sizes.
    numbers: tuple[int, ...]
    upstream: str = "random"
    # Arguments that name a dtype follow the tensors to this precision.
    precision: Any = None

    def call_with(self, tensors: Mapping[int, Any]) -> tuple[list[Any], dict[str, Any]]:
        def fill(_: str, leaf: Any) -> Any:
            if isinstance(leaf, torch.dtype) and self.precision is not None:
                return widened(leaf, self.precision)
            if isinstance(leaf, np.ndarray | np.random.Generator | torch.Generator):
                return copy.deepcopy(leaf)
            return leaf(tensors, self.numbers) if isinstance(leaf, _Slot) else leaf

        args, kwargs = map_leaves(self.template, fill, "")
        return args, kwargs

    def with_each(self, change: Callable[[Argument], Argument]) -> "Inputs":
        return replace(self, tensors=tuple(map(change, self.tensors)))

    @property
    def passed(self) -> list[Argument]:
        return [argument for argument in self.tensors if argument.owner is None]

    @property
    def main(self) -> Argument:
        """The tensor whose last axis is "a row": the first of those with the most axes, floats before others."""
        return max(self.passed, key=lambda argument: (argument.is_data, min(argument.values.ndim, 2)))


def inputs_of(kernel: Any, reference: Any, args: Sequence[Any], kwargs: Mapping[str, Any], scratch: Any) -> Inputs:
    names = _positional_names(kernel, reference, len(args))
    scratch_names = _scratch_names(scratch, names, kwargs)
    tensors: list[Argument] = []
    numbers: list[int] = []
    slots: dict[int, _Slot] = {}

    def take_apart(value: Any, top: str) -> Any:
        def slot_for(name: str, leaf: Any, owner: Literal["both"] | None = None) -> Any:
            if type(leaf) is int and leaf > 0 and not _NO_SIZE.fullmatch(name):
                numbers.append(leaf)
                return _Slot(len(numbers) - 1, leaf)
            if not isinstance(leaf, torch.Tensor):
                return leaf
            if leaf.layout is not torch.strided or leaf.is_nested or leaf.is_meta or leaf.is_quantized:
                raise TypeError(f"{name} is no dense tensor; pass its parts, and put them together in a wrapper")
            if id(leaf) not in slots:
                slots[id(leaf)] = _Slot(len(tensors), leaf)
                is_buffer = owner is not None and not isinstance(leaf, torch.nn.Parameter)
                values = leaf.detach().resolve_conj().resolve_neg()
                tensors.append(Argument(name, values, leaf.requires_grad, is_scratch=is_buffer, owner=owner))
            if top in scratch_names:
                tensors[slots[id(leaf)].index] = replace(tensors[slots[id(leaf)].index], is_scratch=True)
            return slots[id(leaf)]

        return map_leaves(value, slot_for, top, partial(slot_for, owner="both"))

    template = list(map(take_apart, args, names)), {key: take_apart(value, key) for key, value in kwargs.items()}
    if all(each.owner for each in tensors):
        raise TypeError(
            "no argument is a PyTorch tensor; for a kernel of NumPy or JAX, pass tensors and convert them in a wrapper"
        )
    state = [*_state_of(kernel, "kernel"), *_state_of(reference, "reference")]
    # A gradient can only be compared with that of the same parameter on the other side.
    kinds = Counter((each.name, each.values.shape) for each in state if each.requires_grad)
    state = [replace(each, requires_grad=kinds[each.name, each.values.shape] == 2) for each in state]
    return Inputs(template, (*_with_overlaps(tensors), *state), tuple(numbers))


def _state_of(function: Any, owner: Side) -> Iterable[Argument]:
    # A scripted module cannot be given other parameters.
    if not isinstance(function, torch.nn.Module) or isinstance(function, torch.jit.ScriptModule):
        return
    for key, tensor in chain(function.named_parameters(), function.named_buffers()):
        name = "self." + key.replace("_orig_mod.", "")
        is_buffer = not isinstance(tensor, torch.nn.Parameter)
        yield Argument(name, tensor.detach(), tensor.requires_grad, is_scratch=is_buffer, owner=owner, key=key)


def _positional_names(kernel: Any, reference: Any, count: int) -> list[str]:
    def names_of(function: Any) -> list[str]:
        try:
            signature = inspect.signature(function.forward if isinstance(function, torch.nn.Module) else function)
        except (TypeError, ValueError):  # built-in functions have none
            return []
        return [each.name for each in signature.parameters.values() if each.kind <= each.POSITIONAL_OR_KEYWORD][:count]

    names = max(names_of(kernel), names_of(reference), key=len)
    return names + [f"args[{i}]" for i in range(len(names), count)]


def _scratch_names(scratch: Any, names: list[str], kwargs: Mapping[str, Any]) -> set[str]:
    chosen = set()
    for each in scratch:
        if type(each) is int and -len(names) <= each < len(names):
            chosen.add(names[each])
        elif isinstance(each, str) and (each in names or each in kwargs):
            chosen.add(each)
        else:
            known = ", ".join(map(repr, [*range(len(names)), *names, *kwargs]))
            raise ValueError(f"scratch takes positions and keywords of arguments, which are {known}; not {each!r}")
    return chosen


def _with_overlaps(tensors: list[Argument]) -> list[Argument]:
    def overlap(a: Any, b: Any) -> bool:
        ends = [tensor.data_ptr() + span_of(tensor.shape, tensor.stride()) * tensor.itemsize for tensor in (a, b)]
        return bool(a.dtype == b.dtype and a.device == b.device and max(a.data_ptr(), b.data_ptr()) < min(ends))

    groups = list(range(len(tensors)))
    for i, j in combinations(range(len(tensors)), 2):
        if overlap(tensors[i].values, tensors[j].values):
            groups = [groups[i] if group == groups[j] else group for group in groups]
    return [
        replace(argument, shared=group) if groups.count(group) > 1 else argument
        for argument, group in zip(tensors, groups, strict=True)
    ]
