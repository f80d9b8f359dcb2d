"""The operations of PyTorch that select: a top-k, a sort, an argmax. At a near tie, rounding decides their indices."""

import math
from typing import Any, NamedTuple

import torch

# Each with the position of its `dim`.
_SELECTIONS = {
    **{"topk": 2, "sort": 1, "argsort": 1, "kthvalue": 2, "median": 1},
    **{"argmax": 1, "argmin": 1, "max": 1, "min": 1},
}
_FLAT_BY_DEFAULT = ("argmax", "argmin")
_COMPARISONS = ("gt", "ge", "lt", "le")
THRESHOLD = "threshold"


class Selection(NamedTuple):
    """The indices have the axes of the scores, and the axis along which they choose is the last."""

    operation: str
    scores: Any
    returned: Any  # the indices in the shape that the operation gave them
    axis: int | None
    is_ordered: bool

    @property
    def indices(self) -> Any:
        return self.as_rows(self.returned.long())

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
        indices = as_returned(rows).to(self.returned.dtype)
        return (as_returned(self.scores.gather(-1, rows)), indices) if isinstance(result, tuple) else indices


def selection_of(operation: Any, args: Any, kwargs: Any, result: Any) -> Selection | None:
    """Of a call that a dispatch mode has seen. It shares the memory of the call's tensors."""
    name = _name_in_aten(operation)
    if name not in _SELECTIONS:
        return None
    if not (isinstance(result, tuple) or name.startswith("arg")) or args[0].numel() <= 1:
        return None
    position = _SELECTIONS[name]
    axis = args[position] if len(args) > position else kwargs.get("dim", None if name in _FLAT_BY_DEFAULT else -1)
    axis = None if axis is None else axis % args[0].ndim
    scores = args[0].detach().reshape(-1) if axis is None else args[0].detach().movedim(axis, -1)
    is_ordered = name != "topk" or len(args) < 5 or args[4]
    return Selection(name, scores, result[1] if isinstance(result, tuple) else result, axis, is_ordered)


def threshold_of(operation: Any, args: Any, result: Any, count: int) -> Selection | None:
    """A comparison of `count` floats, as a choice between its two operands for each element."""
    if _name_in_aten(operation) not in _COMPARISONS or operation._schema.is_mutable:
        return None
    if type(result) is not torch.Tensor or result.layout is not torch.strided or result.is_nested:
        return None
    if result.numel() != count or not args[0].is_floating_point():
        return None
    other = torch.as_tensor(args[1], dtype=args[0].dtype, device=result.device)
    first, second = (each.detach().expand(result.shape) for each in (args[0], other))
    # Between equal operands the operator decides, and not rounding: `<` for `<=` is a fault. But in 16 bits a few
    # are equal by chance.
    is_equal = first == second
    if first.itemsize <= 2:
        is_equal &= 2 * is_equal.sum() >= result.shape[:-1].numel()
    is_ruled_out = torch.stack([result, ~result], -1) & is_equal[..., None]
    scores = torch.stack([first, second], -1).masked_fill(is_ruled_out, math.inf)
    return Selection(THRESHOLD, scores, result, result.ndim, True)


def _name_in_aten(operation: Any) -> str:
    name = getattr(getattr(operation, "overloadpacket", None), "__name__", "")
    return name if name and operation.namespace == "aten" else ""
