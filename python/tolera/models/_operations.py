"""Watches the operations of a model: what they select, and whether any run between its modules."""

import sys
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tolera._selections import Selection, selection_of, threshold_of
from tolera.models._module_calls import ModelCalls, unwatched

# These give the same values again.
_COPIES = ("clone", "_unsafe_view", "_to_copy")


class QuietMode(TorchDispatchMode):  # type: ignore[misc]
    """A dispatch mode that leaves compiled code as it is. A subclass has its `__torch_dispatch__` in `dispatch`."""

    supports_higher_order_operators = True

    def __init__(self) -> None:
        super().__init__()
        # This keeps a compiler that is already loaded from tracing the method.
        is_loaded = "torch._dynamo" in sys.modules
        self._uncompiled = torch._disable_dynamo(type(self).dispatch) if is_loaded else type(self).dispatch

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return True

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """That would import the compiler, which takes seconds."""
        return False

    def __torch_dispatch__(self, operation: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return self._uncompiled(self, operation, args, kwargs or {})

    def dispatch(self, operation: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        raise NotImplementedError


class Selections(QuietMode):
    """`choose` gets each selection, and may return other indices for it, as rows.

    A threshold counts as one if it is on as many values as the latest selection has seen, as in a router or a sampler.
    """

    def __init__(self, choose: Callable[[Selection], Any], calls: ModelCalls | None = None) -> None:
        super().__init__()
        self._choose = choose
        self._calls = calls
        self._count_of_scores = -1

    def dispatch(self, operation: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        result = operation(*args, **kwargs)
        if self._calls is not None:
            if not self._calls.running:
                return result
            is_copy = getattr(operation, "is_view", False) or operation.__name__.partition(".")[0] in _COPIES
            self._calls.has_computed |= not is_copy
        with unwatched():
            selection = selection_of(operation, args, kwargs, result)
            if selection is not None:
                self._count_of_scores = selection.scores.numel()
            else:
                selection = threshold_of(operation, args, result, self._count_of_scores)
            if selection is None or not _is_plain(selection) or operation._schema.is_mutable:
                return result
            rows = self._choose(selection)
            return result if rows is None else selection.result_with(rows, result)


def _is_plain(selection: Selection) -> bool:
    scores = selection.scores
    has_values = type(scores) is torch.Tensor and not (scores.is_meta or scores.is_quantized or scores.is_nested)
    return has_values and selection.returned.numel() > 0


def keeping_choices(choices: list[Any], calls: ModelCalls | None = None) -> Selections:
    """A mode that adds the indices of each selection to `choices`."""
    return Selections(lambda selection: choices.append(selection.returned.to("cpu", copy=True)), calls)
