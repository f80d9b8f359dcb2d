"""One call of the kernel or the reference, with its backward pass, on copies of the inputs."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
import torch
from torch.autograd.graph import get_gradient_edge

from tolera.inputs._kinds import is_array
from tolera.kernels._inputs import Argument, Inputs, Side
from tolera.kernels._layouts import place_for
from tolera.kernels._memory import Block, GuardedAllocations, Place, write
from tolera.kernels._trees import have_same_bits, leaves_of, widened

GRADIENT = ".grad"
# What is zero for once, to see whether the results depend on it: the guard bands, or what is poisoned.
Blank: TypeAlias = Literal["guards", "unwritten"]


@dataclass
class Run:
    # What was returned ("output[0]"), the arguments that are outputs ("out") and the gradients ("x.grad"), on the CPU.
    results: dict[str, Any] = field(default_factory=dict)
    returned: list[str] = field(default_factory=list)
    written: set[str] = field(default_factory=set)
    # The results that were given an upstream gradient.
    differentiable: set[str] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)
    overwrites_upstream: bool = False

    def differences(self, other: "Run") -> list[str]:
        """The results that are not the same in every bit."""
        shared = [name for name in self.results if name in other.results]
        return [name for name in shared if not have_same_bits(self.results[name], other.results[name])]


class _Attached(torch.autograd.Function):  # type: ignore[misc]
    """Gives a tensor a gradient without making it a leaf or a view, which could not be changed in place."""

    @staticmethod
    def forward(_context: Any, _leaf: Any, held: list[Any]) -> Any:
        return held.pop()

    @staticmethod
    def backward(_context: Any, gradient: Any) -> tuple[Any, None]:
        return gradient, None


@dataclass(frozen=True)
class Runner:
    function: Any
    side: Side
    seed: int

    def run(
        self,
        inputs: Inputs,
        like: Run | None = None,
        *,
        no_gradient: Collection[str] = (),
        mode: Any = None,
        blank: Blank | None = None,
    ) -> Run:
        """With `like`, the outputs among the arguments and the differentiable results are those of that run."""
        memory = _Memory(inputs, self.side, blank)
        allocations = GuardedAllocations(blank == "unwritten") if self.side == "kernel" else None
        mode = allocations or mode or nullcontext()
        arguments = {i: each for i, each in enumerate(inputs.tensors) if each.owner in (None, "both", self.side)}
        tensors, leaves = memory.place(arguments), {}
        for i, argument in arguments.items():
            if argument.requires_grad:
                leaf = tensors[i].new_zeros(()).expand(tensors[i].shape).requires_grad_()
                leaves[argument.name + GRADIENT], tensors[i] = leaf, _Attached.apply(leaf, [tensors[i]])
        before = {i: (tensor._version, tensor.grad_fn) for i, tensor in tensors.items()}

        returned = self._call(inputs, arguments, tensors, mode)
        outputs = _tensors_among(returned, inputs.precision)
        run = Run(returned=list(outputs))
        for i, argument in arguments.items():
            name, tensor = argument.name, tensors[i]
            if name in like.written if like else tensor._version != before[i][0] or _has_changed(argument, tensor):
                run.written.add(name)
                # A tensor that is only overwritten has no gradient of its own to pass on.
                outputs[name] = tensor.detach() if tensor.grad_fn is before[i][1] else tensor

        wanted = like.differentiable if like else outputs.keys() - set(no_gradient)
        run.differentiable = {name for name in outputs if name in wanted and outputs[name].requires_grad and leaves}
        may_change = self.side == "kernel"
        run.results = {name: _kept(tensor, may_change) for name, tensor in outputs.items()}
        if run.differentiable:
            names = sorted(run.differentiable)
            upstream = [memory.place_upstream(name, outputs[name], self.seed) for name in names]
            # Given tensors, autograd would leave a mode that watches allocations.
            edges = [get_gradient_edge(outputs[name]) for name in names], list(map(get_gradient_edge, leaves.values()))
            del returned, outputs
            with mode:
                gradients = torch.autograd.grad(*edges, upstream, allow_unused=True)
            for (name, leaf), gradient in zip(leaves.items(), gradients, strict=True):
                run.results[name] = _kept(torch.zeros_like(leaf) if gradient is None else gradient, may_change)
        if allocations:
            run.faults = memory.faults() + allocations.faults() + _changes(arguments, tensors, run.written)
            run.overwrites_upstream = memory.is_upstream_overwritten()
        return run

    def _call(self, inputs: Inputs, arguments: Mapping[int, Argument], tensors: dict[int, Any], mode: Any) -> Any:
        args, kwargs = inputs.call_with(tensors)
        state = {argument.key: tensors[i] for i, argument in arguments.items() if argument.key}
        with mode:
            if not state:
                return self.function(*args, **kwargs)
            returned = torch.func.functional_call(self.function, state, tuple(args), kwargs)
        # A module may replace a buffer instead of writing to it.
        tensors.update({i: state[argument.key] for i, argument in arguments.items() if argument.key})
        return returned


class _Memory:
    """The tensors of one run. Only the kernel's lie between guard bands, and in a trial's layouts."""

    def __init__(self, inputs: Inputs, side: Side, blank: Blank | None) -> None:
        self._inputs = inputs
        self._is_guarded = side == "kernel"
        self._blank = blank
        self._blocks: list[tuple[str, Block]] = []
        self._upstream: list[tuple[Any, Any]] = []

    def place(self, arguments: Mapping[int, Argument]) -> dict[int, Any]:
        groups = defaultdict(list)
        for i, argument in arguments.items():
            groups[-1 - i if argument.shared is None else argument.shared].append(i)
        tensors: dict[int, Any] = {}
        for members in groups.values():
            first = arguments[members[0]]
            dtype = widened(first.values.dtype, self._inputs.precision or first.values.dtype)
            values = [arguments[i].values for i in members]
            if first.is_out and self._blank == "unwritten":
                values[0] = torch.zeros_like(values[0])
            start = min(each.data_ptr() for each in values)
            places = [Place(each.shape, each.stride(), (each.data_ptr() - start) // each.itemsize) for each in values]
            if len(members) == 1:
                places = [places[0]._replace(offset=first.values.storage_offset() % 16)]
            if first.layout:
                places = [place_for(first.layout, first.values.shape, members[0])]
            tensors.update(zip(members, self._placed(first.name, values, dtype, places), strict=True))
        return tensors

    def place_upstream(self, name: str, output: Any, seed: int) -> Any:
        kind = self._inputs.upstream
        values = _upstream_values(output, kind, [seed, zlib.crc32(name.encode())])
        if not self._is_guarded:
            return values.contiguous()
        place = place_for(kind, output.shape, len(self._inputs.tensors))
        (placed,) = self._placed(f"the upstream gradient of {name}", [values], values.dtype, [place])
        self._upstream.append((placed, values))
        return placed

    def faults(self) -> list[str]:
        return [f"the kernel wrote {where} {name}" for name, block in self._blocks if (where := block.stray_write())]

    def is_upstream_overwritten(self) -> bool:
        return not all(have_same_bits(placed, values) for placed, values in self._upstream)

    def _placed(self, name: str, values: list[Any], dtype: Any, places: list[Place]) -> list[Any]:
        # An empty `out` is there to be resized, which a part of a block cannot be.
        if len(values) == 1 and (not self._is_guarded or values[0].numel() == 0):
            return [values[0].to(dtype, copy=True)]
        block = Block(values[0], dtype, places, len(self._blocks), self._blank == "guards")
        tensors = [write(block.tensor(place), each) for place, each in zip(places, values, strict=True)]
        if self._is_guarded:
            block.seal()
            self._blocks.append((name, block))
        return tensors


def _upstream_values(output: Any, kind: str, seed: list[int]) -> Any:
    """Odd multiples of 1/128 under 2, which have the eight digits of bf16, and are never 0 or 1."""
    if kind in ("ones", "uniform", "expanded") or output.numel() == 1:
        return output.new_full((), 1 if kind == "ones" else 1.25 + seed[0] % 5 / 8).detach().expand(output.shape)
    parts = (*output.shape, 2) if output.is_complex() else output.shape
    codes = torch.from_numpy(np.random.default_rng(seed).integers(-128, 128, parts, np.int8)).to(output.device)
    if output.itemsize == 1:
        return ((codes // 64 + 0.5) / 2).to(output.dtype)
    values = codes.to(output.dtype.to_real()).add_(0.5).mul_(1 / 64)
    return torch.view_as_complex(values) if output.is_complex() else values


def _tensors_among(returned: Any, precision: Any) -> dict[str, Any]:
    tensors = {}
    for name, leaf in leaves_of(returned, "output").items():
        if isinstance(leaf, torch.Tensor):
            tensors[name] = leaf
        elif is_array(leaf):
            tensors[name] = torch.from_dlpack(leaf) if hasattr(leaf, "__dlpack__") else torch.tensor(np.asarray(leaf))
        elif isinstance(leaf, int):
            tensors[name] = torch.tensor(leaf)
        elif isinstance(leaf, float | complex):
            # A number of Python does not tell what it was computed in.
            real = torch.float64 if precision is torch.float64 else torch.float32
            tensors[name] = torch.tensor(leaf, dtype=real.to_complex() if isinstance(leaf, complex) else real)
    return tensors


def _kept(tensor: Any, may_change: bool) -> Any:
    return tensor.detach().to_dense().resolve_conj().resolve_neg().to("cpu", copy=may_change)


def _has_changed(argument: Argument, tensor: Any) -> bool:
    return not have_same_bits(tensor.detach(), argument.values.to(tensor.dtype))


def _changes(arguments: Mapping[int, Argument], tensors: Mapping[int, Any], written: set[str]) -> list[str]:
    free = {each.shared for each in arguments.values() if each.name in written or each.is_scratch} - {None}
    return [
        f"the kernel changed {each.name}, which the reference leaves alone; if that is intended, list it in scratch="
        for i, each in arguments.items()
        if not (each.name in written or each.is_scratch or each.shared in free) and _has_changed(each, tensors[i])
    ]
