"""One run of a model that changes neither the model nor the caller's inputs."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import Any, NamedTuple

from tolera.models._held_tensors import is_tensor, others_in, tensors_in, with_tensors
from tolera.models._module_calls import OutputHandler, snapshot, watching
from tolera.models._saved_state import restoring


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
    """A copy on the device of the model's first weight and, where floating, in its dtype."""
    weights = [weight for weight in chain(model.parameters(), model.buffers()) if not weight.is_meta]
    device = weights[0].device if weights else None
    # Activations are never as narrow as a quantised weight.
    dtypes = [weight.dtype for weight in model.parameters() if weight.is_floating_point() and weight.itemsize > 1]
    dtype = dtypes[0] if dtypes else None
    copies = {
        id(tensor): tensor.detach().to(device, dtype if tensor.is_floating_point() else None, copy=True)
        for _, tensor in tensors_in(inputs)
    }
    copied: Inputs = with_tensors(inputs, copies)
    return copied


def run(model: Any, inputs: Inputs, handle: OutputHandler, mode: AbstractContextManager[None] | None = None) -> None:
    args, kwargs = inputs_for(model, inputs)
    undone = restoring(model, *others_in(inputs))
    with undone, sys.modules["torch"].no_grad(), watching(model, handle), mode or nullcontext():
        model(*args, **kwargs)


def outputs_of(model: Any, inputs: Inputs) -> dict[str, Any]:
    outputs = {}

    def keep(name: str, tensor: Any) -> Any:
        outputs[name] = snapshot(tensor)
        return tensor

    run(model, inputs, keep)
    return outputs


def training_hints(model: Any, role: str) -> list[str]:
    dropout = sys.modules["torch"].nn.modules.dropout._DropoutNd
    is_random = any(isinstance(module, dropout) and module.training and module.p > 0 for module in model.modules())
    return [f"the {role} is in training mode, where dropout is random: call its eval()"] if is_random else []
