"""The operations of PyTorch that select: a top-k, a sort, an argmax. At a near tie, rounding decides their indices."""

from typing import Any, NamedTuple

import torch

# Each with the position of its `dim`.
_SELECTIONS = {
    **{"topk": 2, "sort": 1, "argsort": 1, "kthvalue": 2, "median": 1},
    **{"argmax": 1, "argmin": 1, "max": 1, "min": 1},
}
_FLAT_BY_DEFAULT = ("argmax", "argmin")


class Selection(NamedTuple):
    """The indices have the axes of the scores, and the axis along which they choose is the last."""

    operation: str
    scores: Any
    returned: Any  # the indices in the shape that the operation gave them
    axis: int | None
    is_ordered: bool

    @property
    def indices(self) -> Any:
        return self.as_rows(self.returned)

    def as_rows(self, indices: Any) -> Any:
        """Indices in the order of those that were returned, arranged like `self.indices`."""
        if self.axis is None:
            return indices.reshape(1)
        shape = [*self.scores.shape[:-1]]
        shape.insert(self.axis, -1)
        return indices.reshape(shape).movedim(self.axis, -1)

    def on_cpu(self) -> "Selection":
        """A copy, which no later operation in place can change."""
        return self._replace(scores=self.scores.to("cpu", copy=True), returned=self.returned.to("cpu", copy=True))

    def completed(self, rows: Any) -> Any:
        """The first indices of each row, followed by the selection's other ones in its order."""
        own = self.indices
        is_taken = torch.zeros_like(self.scores, dtype=torch.uint8).scatter_(-1, rows, 1).gather(-1, own)
        others = own.gather(-1, is_taken.argsort(dim=-1, stable=True))
        return torch.cat([rows, others[..., : own.shape[-1] - rows.shape[-1]]], -1)

    def result_with(self, rows: Any, result: Any) -> Any:
        """What the operation would have returned in place of `result`, had it chosen these indices."""

        def as_returned(values: Any) -> Any:
            values = values if self.axis is None else values.movedim(-1, self.axis)
            return values.reshape(self.returned.shape).contiguous()

        rows = rows.to(self.scores.device)
        indices = as_returned(rows)
        return (as_returned(self.scores.gather(-1, rows)), indices) if isinstance(result, tuple) else indices


def selection_of(operation: Any, args: Any, kwargs: Any, result: Any) -> Selection | None:
    """Of a call that a dispatch mode has seen. It shares the memory of the call's tensors."""
    name = getattr(getattr(operation, "overloadpacket", None), "__name__", "")
    if name not in _SELECTIONS or operation.namespace != "aten":
        return None
    if not (isinstance(result, tuple) or name.startswith("arg")) or args[0].numel() <= 1:
        return None
    position = _SELECTIONS[name]
    axis = args[position] if len(args) > position else kwargs.get("dim", None if name in _FLAT_BY_DEFAULT else -1)
    axis = None if axis is None else axis % args[0].ndim
    scores = args[0].detach().reshape(-1) if axis is None else args[0].detach().movedim(axis, -1)
    is_ordered = name != "topk" or len(args) < 5 or args[4]
    return Selection(name, scores, result[1] if isinstance(result, tuple) else result, axis, is_ordered)
