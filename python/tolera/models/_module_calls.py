"""Hooks on every module of a model of PyTorch, and the names of what the modules return."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from tolera.inputs._kinds import is_instance
from tolera.models._held_tensors import is_object, tensors_in, with_tensors

OutputHandler: TypeAlias = Callable[[str, Any], Any]
"""Gets a name and a tensor, and returns the tensor with which the model is to go on."""

# PyTorch gives the model itself the empty name, with which no report could point at it.
_NAMES_OF_MODEL = ("output", "(output)")


def require_model(model: object, name: str) -> None:
    if not is_instance(model, "torch.nn", "Module"):
        raise TypeError(f"{name} must be a torch.nn.Module, not {type(model).__name__}")
    if is_instance(model, "torch.jit", "ScriptModule"):
        raise TypeError(f"{name} is TorchScript, which does not show its modules' outputs; give the original model")


def name_of_model(model: Any) -> str:
    return _NAMES_OF_MODEL[_NAMES_OF_MODEL[0] in model._modules]


def outputs_of_model(names: Iterable[str], model: Any) -> list[str]:
    """Those of the names that stand for what `model`, or a port of it, has itself returned."""
    names = list(names)
    heads = [re.split("[.:#]", name, maxsplit=1)[0] for name in names]
    own = _NAMES_OF_MODEL[1] if _NAMES_OF_MODEL[1] in heads else name_of_model(model)
    return [name for name, head in zip(names, heads, strict=True) if head == own]


@dataclass
class ModelCalls:
    unfinished: int = 0
    is_watched: bool = True


@contextmanager
def watching(model: Any, handle: OutputHandler) -> Iterator[ModelCalls]:
    """Within the block, `handle` sees each tensor that a module returns."""
    own_name = name_of_model(model)
    modules = {name or own_name: module for name, module in model.named_modules()}
    calls: Counter[str] = Counter()
    state = ModelCalls()

    def before_model(*_: object) -> None:
        state.unfinished += 1

    def after_call(module_name: str, _module: Any, args: tuple[Any, ...], kwargs: dict[str, Any], result: Any) -> Any:
        # A copy of the model that was made within the block still has the hooks.
        if not state.is_watched:
            return None
        state.unfinished -= module_name == own_name
        calls[module_name] += 1
        call_name = module_name if calls[module_name] == 1 else f"{module_name}#{calls[module_name]}"
        # An object that a module only hands back, as layers do a cache, is state and not its result.
        given = [argument for argument in (*args, *kwargs.values()) if is_object(argument)]
        replacements = {}
        for place, (keys, tensor) in enumerate(tensors_in(result, given)):
            name = ".".join((call_name, *keys)) if place else call_name
            if place and name in modules:
                name = f"{call_name}:{'.'.join(keys)}"
            if (replacement := handle(name, tensor)) is not tensor:
                replacements[id(tensor)] = replacement
        return with_tensors(result, replacements, given) if replacements else None

    with ExitStack() as hooks:
        hooks.callback(setattr, state, "is_watched", False)
        hooks.enter_context(model.register_forward_pre_hook(before_model))
        for name, module in modules.items():
            hooks.enter_context(module.register_forward_hook(partial(after_call, name), with_kwargs=True))
        yield state


def snapshot(tensor: Any) -> Any:
    """A dense copy on the CPU, which no later operation in place can change."""
    tensor = tensor.detach()
    if tensor.is_nested:
        tensor = tensor.to_padded_tensor(0)
    elif tensor.is_quantized:
        tensor = tensor.dequantize()
    return tensor.to_dense().to("cpu", copy=True)
