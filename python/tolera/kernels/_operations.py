"""Watches the operations of a reference: to keep them in f64, to count their work, and to see what they select."""

from collections.abc import Mapping
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tolera._selections import Selection, selection_of
from tolera.kernels._trees import widened

# Calling an operation takes about as long as reading so many elements.
_WORK_OF_CALL = 4096


class Operations(TorchDispatchMode):  # type: ignore[misc]
    """With `widens`, a cast or a constant in fewer bits is in f64 instead.

    With `choices`, selections are kept, and those whose number it holds return its indices instead of their own.
    """

    def __init__(self, widens: bool, choices: Mapping[int, Any] | None = None) -> None:
        super().__init__()
        self._widens = widens
        self._choices = choices
        self.has_widened = False
        self.selects = False
        self.draws = False
        self.selections: list[Selection] = []
        self.work = 0
        self.largest = 0

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Or PyTorch imports its compiler, which takes seconds."""
        return False

    def __torch_dispatch__(self, operation: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if self._widens and not operation.is_view:
            # What is written must stay the same memory.
            kept = {each.name for each in operation._schema.arguments if each.alias_info}
            pairs = zip(operation._schema.arguments, args, strict=False)
            args = [arg if each.name in kept else self._wide(arg) for each, arg in pairs]
            kwargs = {key: arg if key in kept else self._wide(arg) for key, arg in kwargs.items()}
        result = operation(*args, **kwargs)
        self.work += _WORK_OF_CALL
        if not operation.is_view:
            tensors = (*args, *(result if isinstance(result, tuple) else [result]))
            sizes = [each.numel() for each in tensors if isinstance(each, torch.Tensor)]
            self.work += sum(sizes)
            self.largest = max([self.largest, *sizes])
        name = operation.overloadpacket.__name__
        self.draws |= torch.Tag.nondeterministic_seeded in operation.tags and "attention" not in name
        if selection := selection_of(operation, args, kwargs, result):
            self.selects = True
            if self._choices is not None:
                choice = self._choices.get(len(self.selections))
                self.selections.append(selection.on_cpu())
                return result if choice is None else selection.result_with(choice, result)
        return result

    def _wide(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(self._wide, value))
        dtype = value.dtype if isinstance(value, torch.Tensor) else value
        if not isinstance(dtype, torch.dtype) or (wide := widened(dtype, torch.float64)) is dtype:
            return value
        self.has_widened = True
        return wide if value is dtype else value.to(wide)
