"""Hooks on every module of a model of PyTorch, and the names of what the modules return."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

from tolera.inputs._kinds import is_instance
from tolera.models._compiled import named_modules, unwrapped
from tolera.models._given_back import Arguments, Value, values_in
from tolera.models._held_tensors import dense, is_object, tensors_in, with_tensors
from tolera.models._undo import Undo

OutputHandler: TypeAlias = Callable[[str, Any], Any]
"""Gets a name and a tensor, and returns the tensor with which the model is to go on."""

# PyTorch gives the model itself the empty name, with which no report could point at it.
_NAMES_OF_MODEL = ("output", "(output)")
_ARGUMENT = re.compile(r"input(#\d+)?:")


def require_model(model: object, name: str) -> None:
    if not is_instance(model, "torch.nn", "Module"):
        raise TypeError(f"{name} must be a torch.nn.Module, not {type(model).__name__}")
    if is_instance(model, "torch.jit", "ScriptModule"):
        raise TypeError(f"{name} is TorchScript, which does not show its modules' outputs; give the original model")


def name_of_model(model: Any) -> str:
    return _NAMES_OF_MODEL[_NAMES_OF_MODEL[0] in unwrapped(model)._modules]


def outputs_of_model(names: Iterable[str], model: Any) -> list[str]:
    """Those of the names that stand for what `model`, or a port of it, has itself returned."""
    names = list(names)
    heads = [re.split("[.:#]", name, maxsplit=1)[0] for name in names]
    own = _NAMES_OF_MODEL[1] if _NAMES_OF_MODEL[1] in heads else name_of_model(model)
    return [name for name, head in zip(names, heads, strict=True) if head == own]


def is_argument(name: str) -> bool:
    """Whether it stands for an argument that the model has written to."""
    return _ARGUMENT.match(name) is not None


@dataclass
class ModelCalls:
    """What is known of a run, beside its tensors."""

    unfinished: int = 0  # calls of the model itself
    running: list[str] = field(default_factory=list)  # the modules, from the outermost
    has_computed: bool = False  # since a module last returned; whoever watches the operations sets it
    # The next three are by the name of an output.
    modules: dict[str, str] = field(default_factory=dict)
    after_code: set[str] = field(default_factory=set)  # code between modules counts towards these
    optional: set[str] = field(default_factory=set)
    given_back: list[str] = field(default_factory=list)  # by the model itself
    unread: dict[str, str] = field(default_factory=dict)  # the types of results that cannot be made tensors


class Watcher:
    """The hooks. Those of the model itself may also be called directly, around a run without hooks."""

    def __init__(self, model: Any, handle: OutputHandler, calls: ModelCalls) -> None:
        self.own_name = name_of_model(model)
        self.modules = {name or self.own_name: module for name, module in named_modules(model).items()}
        self.is_active = True  # a copy of the model that was made meanwhile still has the hooks
        self._handle = handle
        self._calls = calls
        self.counts: Counter[str] = Counter()
        self._arguments: list[Arguments] = []
        self._entered_after_code: str | None = None

    def __deepcopy__(self, _memo: object) -> "Watcher":
        return self

    def before_model(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.before(self.own_name, None, args, kwargs)

    def after_model(self, args: tuple[Any, ...], kwargs: dict[str, Any], result: Any) -> None:
        self.after(self.own_name, None, args, kwargs, result)

    def before(self, module_name: str, _module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if not self.is_active:
            return
        self._calls.running.append(module_name)
        self._entered_after_code = module_name if self._calls.has_computed else None
        if module_name == self.own_name:
            self._calls.unfinished += 1
            with unwatched():
                self._arguments.append(Arguments(args, kwargs))

    def after(self, module_name: str, _module: Any, args: tuple[Any, ...], kwargs: dict[str, Any], result: Any) -> Any:
        if not self.is_active:
            return None
        calls = self._calls
        self.counts[module_name] += 1
        number = "" if self.counts[module_name] == 1 else f"#{self.counts[module_name]}"
        # An object that a module only hands back, as layers do a cache, is state and not its result.
        given = [argument for argument in (*args, *kwargs.values()) if is_object(argument)]
        with unwatched():
            if module_name == self.own_name:
                calls.unfinished -= 1
                outputs = self._given_back(number, result, given)
            else:
                tensors = [Value(keys, tensor, tensor) for keys, tensor in tensors_in(result, given)]
                outputs = self._named(module_name + number, tensors)
            replacements = self._hand_over(module_name, outputs)
            result = with_tensors(result, replacements, given) if replacements else None
        # The model may have caught an exception of the modules after this one.
        while calls.running and calls.running.pop() != module_name:
            pass
        calls.has_computed, self._entered_after_code = False, ""
        return result

    def _hand_over(self, module_name: str, outputs: dict[str, Value]) -> dict[int, Any]:
        # The code of a module that has called others lies between modules too.
        has_called_others = self._entered_after_code == ""
        is_after_code = self._calls.has_computed if has_called_others else self._entered_after_code is not None
        replacements = {}
        for name, value in outputs.items():
            self._calls.modules[name] = module_name
            if is_after_code:
                self._calls.after_code.add(name)
            replacement = self._handle(name, value.tensor)
            if replacement is not value.tensor and value.held is value.tensor and not is_argument(name):
                replacements[id(value.tensor)] = replacement
        return replacements

    def _given_back(self, number: str, result: Any, given: list[Any]) -> dict[str, Value]:
        outputs = self._named(self.own_name + number, values_in(result, given))
        outputs |= {f"input{number}:{'.'.join(value.keys)}": value for value in self._arguments.pop().written()}
        self._calls.unread |= {name: type(own.held).__name__ for name, own in outputs.items() if own.tensor is None}
        outputs = {name: value for name, value in outputs.items() if value.tensor is not None}
        self._calls.optional |= {name for name, value in outputs.items() if value.is_optional}
        self._calls.given_back += outputs
        return outputs

    def _named(self, call_name: str, values: list[Value]) -> dict[str, Value]:
        first = next((value for value in values if not value.keys or value.is_array), None)
        named = {}
        for value in values:
            name = call_name if value is first else ".".join((call_name, *value.keys))
            if value is not first and name in self.modules:
                name = f"{call_name}:{'.'.join(value.keys)}"
            if name in named:
                raise ValueError(f"two outputs would both be named {name!r}; rename a key")
            named[name] = value
        return named


def watching(model: Any, handle: OutputHandler, calls: ModelCalls | None = None) -> AbstractContextManager[None]:
    """Within the block, `handle` sees each tensor that a module returns, and all that the model gives back."""
    return hooked(Watcher(model, handle, calls or ModelCalls()))


@contextmanager
def hooked(watcher: Watcher) -> Iterator[None]:
    with Undo() as hooks:
        hooks.callback(setattr, watcher, "is_active", False)
        for name, module in watcher.modules.items():
            hooks.callback(module.register_forward_pre_hook(partial(watcher.before, name), with_kwargs=True).remove)
            hooks.callback(module.register_forward_hook(partial(watcher.after, name), with_kwargs=True).remove)
        yield


def unwatched() -> AbstractContextManager[Any]:
    """Within the block, operations are ours and not the model's, so no dispatch mode sees them."""
    block: AbstractContextManager[Any] = sys.modules["torch"].utils._python_dispatch._disable_current_modes()
    return block


def snapshot(tensor: Any) -> Any:
    """A dense copy on the CPU, which no later operation in place can change."""
    return dense(tensor).to("cpu", copy=True)
