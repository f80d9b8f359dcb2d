"""Taps on the tensors that enter and leave each module. A tap keeps the gradient there, and may pass on another."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

import torch

from tolera.models._held_tensors import dense
from tolera.models._module_calls import ModelCalls, Watcher, is_argument, snapshot, unwatched

# So many values of each argument tell the calls of one module apart.
_SAMPLE = 64


@dataclass(eq=False)
class Point:
    """A tensor whose gradient is of interest."""

    needs_gradient: bool = False
    gradient: Any = None  # on the CPU, once one has arrived
    values: Any = None  # on the CPU, in a run that keeps them
    partner: "Point | None" = None  # in the port's run

    @property
    def is_compared(self) -> bool:
        """Where only one side needs a gradient, the two have parted earlier, and that is where it shows."""
        return self.partner is not None and self.needs_gradient and self.partner.needs_gradient


@dataclass(eq=False)
class Call:
    module: str
    number: int
    caller: "Call | None"
    sample: Any  # of its arguments
    start: int
    end: int = 0
    repeats: int = 0  # by gradient checkpointing
    inputs: dict[str, Point] = field(default_factory=dict)  # by position or keyword
    outputs: dict[str, Point] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.module if self.number == 1 else f"{self.module}#{self.number}"


class _Tapped(NamedTuple):
    original: Any
    tapped: Any
    version: int


class _Tap(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, tensor: Any, values: Any, taps: "Taps", call: Call, point: Point) -> Any:
        context.taps, context.call, context.point = taps, call, point
        # Unlike a view, this may be written in place.
        return tensor.detach() if values is None else torch.empty_like(tensor).copy_(values)

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        # A forward pass may take gradients of its own.
        if context.taps.is_in_backward:
            with unwatched():
                gradient = context.taps.pass_on(context.call, context.point, gradient)
        return gradient, None, None, None, None


class Taps(Watcher):
    """The hooks of one forward and backward pass. A subclass says what a tap does beside keeping its gradient."""

    def __init__(self, model: Any) -> None:
        self.calls = ModelCalls()
        super().__init__(model, self._tap_output, self.calls)
        self.by_module: dict[str, list[Call]] = defaultdict(list)
        self.results: dict[str, Any] = {}  # of the model itself
        self.is_in_backward = False
        self._open: list[tuple[Call, list[_Tapped]]] = []
        self._clock = count()

    def all_calls(self) -> list[Call]:
        return [call for calls in self.by_module.values() for call in calls]

    def see_inputs(self, call: Call, tensors: Mapping[str, Any]) -> Mapping[str, Any]:
        """Returns other values for those that are to have them."""
        raise NotImplementedError

    def see_output(self, name: str, point: Point, tensor: Any) -> Any:
        """Returns other values for it, or None."""
        raise NotImplementedError

    def pass_on(self, call: Call, point: Point, gradient: Any) -> Any:
        # A tensor that several reentrant checkpoints share gets its gradient in parts.
        point.gradient = snapshot(gradient) if point.gradient is None else _wide(point.gradient) + snapshot(gradient)
        return gradient

    def start_backward(self) -> None:
        """The modules that run from now on are repeated by gradient checkpointing."""
        self.is_in_backward = True
        self.calls.running.append(self.own_name)

    def before(self, module_name: str, module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not self.is_active:
            return None
        super().before(module_name, module, args, kwargs)
        with unwatched():
            arguments = _floats_in({**dict(enumerate(args)), **kwargs})
            call = self._call_of(module_name, _sample_of(arguments.values()))
            tensors = {key: each for key, each in arguments.items() if each.requires_grad and torch.is_grad_enabled()}
            for key in tensors:
                call.inputs.setdefault(key, Point(needs_gradient=True))
            values = self.see_inputs(call, tensors)
            by_id = {
                id(each): self._tap(each, values.get(key), call, call.inputs[key]) for key, each in tensors.items()
            }
        self._open.append(
            (call, [_Tapped(each, by_id[id(each)], by_id[id(each)]._version) for each in tensors.values()])
        )
        return _replaced(args, by_id), {key: _replaced(value, by_id) for key, value in kwargs.items()}

    def after(self, module_name: str, module: Any, args: tuple[Any, ...], kwargs: dict[str, Any], result: Any) -> Any:
        if not self.is_active:
            return None
        # An exception has ended the calls after this one. A checkpoint raises one once it has what it needs.
        while self._open[-1][0].module != module_name:
            self._open.pop()
        call, inputs = self._open[-1]
        with unwatched():
            for original, tapped, version in inputs:
                if tapped._version != version:
                    _write_back(original, tapped)
        self.counts[module_name] = call.number - 1
        result = super().after(module_name, module, args, kwargs, result)
        call.end = call.end or next(self._clock)
        self._open.pop()
        return result

    def _call_of(self, module_name: str, sample: Any) -> Call:
        calls = self.by_module[module_name]
        if self.is_in_backward and calls:
            call = min(calls, key=lambda call: (_distance(call.sample, sample), call.repeats))
            call.repeats += 1
            return call
        caller = self._open[-1][0] if self._open else None
        calls.append(Call(module_name, len(calls) + 1, caller, sample, next(self._clock)))
        return calls[-1]

    def _tap_output(self, name: str, tensor: Any) -> Any:
        if is_argument(name) or not _is_plain(tensor):
            return tensor
        call = self._open[-1][0]
        point = call.outputs.setdefault(name, Point())
        point.needs_gradient |= tensor.requires_grad and torch.is_grad_enabled()
        values = self.see_output(name, point, tensor)
        if tensor.requires_grad or values is not None:
            tensor = self._tap(tensor, values, call, point)
        if call.module == self.own_name:
            self.results[name] = tensor
        return tensor

    def _tap(self, tensor: Any, values: Any, call: Call, point: Point) -> Any:
        tapped = _Tap.apply(tensor, values, self, call, point)
        vars(tapped).update(vars(tensor))
        return tapped


def point_behind(tensor: Any) -> Point | None:
    """If the tensor comes straight from a tap."""
    return tensor.grad_fn.point if isinstance(tensor.grad_fn, _Tap._backward_cls) else None


def _write_back(original: Any, tapped: Any) -> None:
    """A module has written to its argument, which its caller may go on to use."""
    with torch.autograd._unsafe_preserve_version_counter(original):
        original.copy_(tapped)


def _is_plain(value: Any) -> bool:
    return type(value) is torch.Tensor and value.layout is torch.strided and not (value.is_nested or value.is_quantized)


def _floats_in(arguments: Mapping[Any, Any]) -> dict[str, Any]:
    """Each once. A list or an object is not entered: the module may change it, so it cannot be given a copy."""

    def walk(key: str, value: Any) -> Iterator[tuple[str, Any]]:
        if type(value) is tuple:
            for place, item in enumerate(value):
                yield from walk(f"{key}.{place}", item)
        elif _is_plain(value) and (value.is_floating_point() or value.is_complex()):
            yield key, value

    found: dict[int, tuple[str, Any]] = {}
    for name, argument in arguments.items():
        for key, tensor in walk(str(name), argument):
            found.setdefault(id(tensor), (key, tensor))
    return dict(found.values())


def _replaced(value: Any, by_id: Mapping[int, Any]) -> Any:
    return tuple(_replaced(item, by_id) for item in value) if type(value) is tuple else by_id.get(id(value), value)


def _sample_of(tensors: Collection[Any]) -> Any:
    flat = (dense(tensor).flatten() for tensor in tensors)
    parts = [values[:: (len(values) // _SAMPLE) | 1].cpu().real.double() for values in flat]
    return torch.cat(parts).nan_to_num(0, 0, 0) if parts else torch.zeros(0)


def _distance(first: Any, second: Any) -> float:
    return float((first - second).abs().sum()) if first.shape == second.shape else float("inf")


def _wide(tensor: Any) -> Any:
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32))
