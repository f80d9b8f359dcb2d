"""A forward and backward pass of the port, which is recorded, and of the reference, which replays it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import torch

from tolera.models._compiled import uncompiled
from tolera.models._forward import ForwardReplay
from tolera.models._gradient_taps import Call, Point, Taps, point_behind
from tolera.models._held_tensors import is_tensor, tensors_in, with_tensors
from tolera.models._model_inputs import Inputs
from tolera.models._model_runs import Mode, isolated
from tolera.models._module_calls import hooked, snapshot
from tolera.models._recorded import fitted
from tolera.models._replay_limits import Precision

# As far as the forward replay lets rounding be magnified.
_EPSILONS_OF_SAME_TENSOR = 16


class Task(NamedTuple):
    """What one model is to differentiate."""

    model: Any
    inputs: Inputs
    varied_inputs: Collection[tuple[str, ...]]  # by their keys
    parameters: Mapping[Any, Any]  # those that need a gradient
    upstream: Mapping[str, Any]  # by the name of a result


class PortRun(Taps):
    """It keeps the values at each tap. `changed` are the outputs that the run without gradients did not give."""

    def __init__(self, port: Any, forward: ForwardReplay) -> None:
        super().__init__(port)
        self.changed: set[str] = set()
        self.not_repeated: list[str] = []  # outputs that gradient checkpointing has computed otherwise
        self._precision_of = forward.precision_of
        self._recorded = forward.recorded
        self._names = set(forward.recorded.names)

    def see_inputs(self, call: Call, tensors: Mapping[str, Any]) -> Mapping[str, Any]:
        for key, tensor in tensors.items():
            if call.inputs[key].values is None:
                source = point_behind(tensor)
                call.inputs[key].values = snapshot(tensor) if source is None else source.values
        return {}

    def see_output(self, name: str, point: Point, tensor: Any) -> None:
        if point.values is None:
            own = snapshot(tensor)
            before = self._recorded.read(name) if name in self._names else None
            is_same = before is not None and before.dtype == own.dtype and before.equal(own)
            point.values = before if is_same else own
            self.changed.update(() if is_same else (name,))
        elif not are_alike(point.values, tensor, self._precision_of(name)):
            self.not_repeated.append(name)


class ReferenceRun(Taps):
    """At each tap it goes on with the port's values, and on the way back with the port's gradient."""

    def __init__(self, forward: ForwardReplay, port: PortRun) -> None:
        super().__init__(forward.reference)
        self._forward = forward
        self._changed = port.changed
        calls = {name: call for call in port.all_calls() for name in call.outputs}
        self._calls_of_port = {name: calls[partner] for name, partner in forward.partners.items() if partner in calls}
        self._paired = {call.outputs[forward.partners[name]] for name, call in self._calls_of_port.items()}

    def see_inputs(self, call: Call, tensors: Mapping[str, Any]) -> Mapping[str, Any]:
        theirs = self._calls_of_port.get(call.name)
        if theirs is None or _has_other_result(theirs, self._paired):
            return {}
        precision = self._forward.precision_of(call.name)
        # A port may take its arguments in another order, or other arguments, as a norm does that adds the residual.
        alike = {
            key: [other for other, point in theirs.inputs.items() if are_alike(point.values, tensor, precision)]
            for key, tensor in tensors.items()
        }
        values = {}
        for key, others in alike.items():
            if len(others) == list(alike.values()).count(others) and (key in others or len(others) == 1):
                partner = call.inputs[key].partner = theirs.inputs[key if key in others else others[0]]
                values[key] = self._going_on(partner.values, tensors[key])
        return values

    def see_output(self, name: str, point: Point, tensor: Any) -> Any:
        if name not in self._calls_of_port:
            return None
        partner_name = self._forward.partners[name]
        partner = self._calls_of_port[name].outputs[partner_name]
        is_alike = partner.values.shape == tensor.shape and partner.values.is_complex() == tensor.is_complex()
        source = self._forward.recorded.source
        # A map may give it another layout of the same shape.
        if not is_alike or source(partner_name, tensor.shape) is not source(partner_name):
            return None
        point.partner = partner
        if partner_name in self._changed and point.values is None:
            point.values = snapshot(tensor)
        return self._going_on(partner.values, tensor)

    def pass_on(self, call: Call, point: Point, gradient: Any) -> Any:
        is_first = point.gradient is None
        super().pass_on(call, point, gradient)
        if point in call.inputs.values() and _has_other_result(call, [p for p in call.outputs.values() if p.partner]):
            point.partner = None
        if point.partner is None or not point.is_compared:
            return gradient
        if point.partner.gradient is None or not is_first:
            return torch.zeros_like(gradient)
        # A NaN of the port's has been blamed here, and is not to spoil every gradient before it.
        theirs = point.partner.gradient.to(gradient)
        return theirs.where(theirs.isfinite(), gradient)

    def _going_on(self, theirs: Any, own: Any) -> Any:
        """As in the forward replay, a NaN in the port's padding does not go on."""
        theirs = theirs.to(own.device, own.dtype)
        kept = fitted(self._forward.kept, own)
        return theirs if kept is None or own.itemsize == 1 else theirs.where(kept | theirs.isfinite(), own.detach())


def are_alike(first: Any, second: Any, precision: Precision) -> bool:
    """Whether the two can be one tensor, as the port and the reference have it."""
    if first.shape != second.shape or first.is_complex() != second.is_complex():
        return False
    wide = torch.complex128 if first.is_complex() else torch.float64
    first, second = (each.detach().to("cpu", wide).nan_to_num(0, 0, 0) for each in (first, second))
    # Products of f32 may have the digits of f16.
    limit = _EPSILONS_OF_SAME_TENSOR * max(precision.epsilon, torch.finfo(torch.float16).eps)
    return bool((first - second).norm() <= limit * second.norm())


def _has_other_result(call: Call, paired: Collection[Point]) -> bool:
    """The gradient of such a call's input has a share that the other model's lacks."""
    others = (point.gradient for point in call.outputs.values() if point not in paired)
    return any(gradient is not None and gradient.any() for gradient in others)


def differentiate(task: Task, taps: Taps, *modes: Mode, as_deployed: bool = False) -> dict[Any, Any]:
    """Returns the gradients of the parameters that get one, and leaves the model as it was.

    `as_deployed`, the model has no hooks and stays compiled, so only its own inputs and results have taps.
    """
    watching = [] if as_deployed else [uncompiled(), hooked(taps)]
    with torch.inference_mode(False), isolated(task.model, task.inputs, _training(task), *watching, *modes) as copies:
        varied = {
            id(each): each.requires_grad_().clone() for keys, each in tensors_in(copies) if keys in task.varied_inputs
        }
        args, kwargs = with_tensors(copies, varied)
        if as_deployed:
            args, kwargs = taps.before(taps.own_name, None, args, kwargs)
            taps.after(taps.own_name, None, args, kwargs, task.model(*args, **kwargs))
        else:
            task.model(*args, **kwargs)
        results = {name: each for name, each in taps.results.items() if name in task.upstream and each.requires_grad}
        taps.results = {}
        taps.start_backward()
        with ExitStack() as stack:
            for device in {result.device.type for result in results.values()}:
                stack.enter_context(torch.autocast(device, enabled=False))
            upstream = [task.upstream[name].to(result, copy=True) for name, result in results.items()]
            # A reentrant checkpoint does not allow `torch.autograd.grad`.
            torch.autograd.backward(list(results.values()), upstream)
        return {name: snapshot(each.grad) for name, each in task.parameters.items() if each.grad is not None}


@contextmanager
def _training(task: Task) -> Iterator[None]:
    """Within `isolated`, which puts back `grad` and `requires_grad`."""
    varied = set(map(id, task.parameters.values()))
    with ExitStack() as stack:
        stack.enter_context(torch.enable_grad())
        # Autocast keeps the casts of weights, with or without the path of their gradients.
        torch.clear_autocast_cache()
        stack.callback(torch.clear_autocast_cache)
        attributes = (value for module in task.model.modules() for value in vars(module).values())
        for tensor in (*task.model.parameters(), *task.model.buffers(), *filter(is_tensor, attributes)):
            if tensor.is_leaf:
                tensor.grad = None
                # Such a hook may step an optimiser, or wait for other processes.
                if hooks := tensor._post_accumulate_grad_hooks:
                    stack.callback(hooks.update, hooks.copy())
                    hooks.clear()
        for parameter in task.model.parameters():
            parameter.requires_grad_(id(parameter) in varied)
        yield
