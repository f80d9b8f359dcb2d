"""Watches the operations of a reference: to keep them in f64, to count their work, and to see what they select."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tolera.kernels._trees import widened

# The operations that return indices, each with the position of its `dim`.
_SELECTIONS = {"topk": 2, "sort": 1, "argmax": 1, "argmin": 1, "max": 1, "min": 1, "kthvalue": 2, "median": 1}
# Calling an operation takes about as long as reading so many elements.
_WORK_OF_CALL = 4096


class Selection(NamedTuple):
    """The indices have the axes of the scores, and the axis along which they choose is the last."""

    scores: Any
    indices: Any
    returned: Any
    axis: int | None
    is_ordered: bool

    def as_rows(self, indices: Any) -> Any:
        """Indices in the order of those that were returned, arranged like `self.indices`."""
        if self.axis is None:
            return indices.reshape(1)
        shape = [*self.scores.shape[:-1]]
        shape.insert(self.axis, -1)
        return indices.reshape(shape).movedim(self.axis, -1)

    def from_rows(self, rows: Any) -> Any:
        return (rows if self.axis is None else rows.movedim(-1, self.axis)).reshape(self.returned.shape).contiguous()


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
        if name in _SELECTIONS and (isinstance(result, tuple) or name.startswith("arg")) and args[0].numel() > 1:
            self.selects = True
            if self._choices is not None:
                return self._selected(name, args, kwargs, result, self._choices.get(len(self.selections)))
        return result

    def _wide(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(self._wide, value))
        dtype = value.dtype if isinstance(value, torch.Tensor) else value
        if not isinstance(dtype, torch.dtype) or (wide := widened(dtype, torch.float64)) is dtype:
            return value
        self.has_widened = True
        return wide if value is dtype else value.to(wide)

    def _selected(self, name: str, args: Any, kwargs: Any, result: Any, choice: Any) -> Any:
        position = _SELECTIONS[name]
        axis = args[position] if len(args) > position else kwargs.get("dim", None if name.startswith("arg") else -1)
        axis = None if axis is None else axis % args[0].ndim
        scores = args[0].detach().reshape(-1) if axis is None else args[0].detach().movedim(axis, -1)
        returned = result[1] if isinstance(result, tuple) else result
        is_ordered = name != "topk" or len(args) < 5 or args[4]
        selection = Selection(scores.to("cpu", copy=True), None, returned.to("cpu", copy=True), axis, is_ordered)
        self.selections.append(selection._replace(indices=selection.as_rows(selection.returned)))
        if choice is None:
            return result
        choice = choice.to(scores.device)
        indices = selection.from_rows(choice)
        return (selection.from_rows(scores.gather(-1, choice)), indices) if isinstance(result, tuple) else indices
