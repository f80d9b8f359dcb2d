"""The arguments of a model's call, and copies of them on its device."""

import sys
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from tolera.models._held_tensors import is_tensor, tensors_in, with_tensors


class Inputs(NamedTuple):
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


def inputs_from(args: object, kwargs: object) -> Inputs:
    if is_tensor(args):
        args = (args,)
    if not isinstance(args, Sequence) or isinstance(args, str | bytes):
        raise TypeError(f"args must be a tuple of arguments, not {type(args).__name__}; give a mapping as kwargs=")
    if not isinstance(kwargs, Mapping | None):
        raise TypeError(f"kwargs must be a mapping, not {type(kwargs).__name__}")
    return Inputs(tuple(args), dict(kwargs or {}))


def inputs_for(model: Any, inputs: Inputs) -> Inputs:
    """A copy on the device of the model's first weight."""
    weights = chain(model.parameters(), model.buffers())
    device = next((weight.device for weight in weights if not weight.is_meta), None)
    copies = {id(tensor): tensor.detach().to(device, copy=True) for _, tensor in tensors_in(inputs)}
    copied: Inputs = with_tensors(inputs, copies)
    return copied


def dtype_of_weights(model: Any) -> Any:
    """None if it has no floating ones."""
    return next((weight.dtype for weight in model.parameters() if _is_activation(weight)), None)


def holds_weights(dtype: str, module: Any) -> bool:
    """Whether the module's own weights are exact in the dtype of PyTorch that has this name."""
    narrow = getattr(sys.modules["torch"], dtype)
    return all(own.to(narrow).to(own.dtype).equal(own) for own in own_weights(module))


def own_weights(module: Any) -> list[Any]:
    return [weight for weight in module.parameters(recurse=False) if _is_activation(weight) and not weight.is_meta]


def _is_activation(tensor: Any) -> bool:
    """Whether it has a dtype that models compute in. Floats of 8 bits are only stored."""
    return bool(tensor.is_floating_point() and tensor.itemsize > 1)


def with_needed_casts(model: Any, inputs: Inputs, takes: Callable[[Inputs], bool]) -> Inputs:
    """Only those arguments get the dtype of the model's weights without which it raises, as `takes` tells."""
    dtype = dtype_of_weights(model) or sys.modules["torch"].get_default_dtype()
    by_argument = [
        [tensor for _, tensor in tensors_in(argument) if _is_activation(tensor) and tensor.dtype != dtype]
        for argument in (*inputs.args, *inputs.kwargs.values())
    ]
    needed = [tensors for tensors in by_argument if tensors]
    if not needed or takes(inputs):
        return inputs

    def cast(arguments: list[list[Any]]) -> Inputs:
        copies = {id(tensor): _saturated(tensor.detach(), dtype) for tensor in chain(*arguments)}
        copied: Inputs = with_tensors(inputs, copies)
        return copied

    for tensors in reversed(needed):
        others = [each for each in needed if each is not tensors]
        if others and takes(cast(others)):
            needed = others
    return cast(needed)


def _saturated(tensor: Any, dtype: Any) -> Any:
    """The lowest value fills attention masks, and must stay finite."""
    torch = sys.modules["torch"]
    largest = torch.finfo(dtype).max
    if tensor.layout is torch.strided and not tensor.is_nested and largest < torch.finfo(tensor.dtype).max:
        tensor = tensor.where(tensor.isinf(), tensor.double().clamp(-largest, largest))
    return tensor.to(dtype)
