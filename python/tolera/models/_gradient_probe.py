"""The probe of a backward pass: rounded operands, and the further errors that right kernels of gradients have."""

from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from tolera.models._replay_limits import Precision
from tolera.models._rounding_probe import RoundedOperands, is_roundable

# PyTorch's kernels for these may add in the dtype of their operands, so their error grows with the number of rows.
_SUMS_OVER_ROWS = (
    *("native_layer_norm_backward", "native_group_norm_backward", "native_batch_norm_backward"),
    *("_fused_rms_norm_backward", "convolution_backward", "embedding_dense_backward", "_embedding_bag_backward"),
    *("sum", "index_add", "index_put", "_index_put_impl_", "scatter_add", "scatter_add_", "index_add_"),
)
# Where a row or a scalar has one error, that of one probe may be small by chance. Each of these rounds differently.
GRIDS = (1.0, 0.83, 0.61)
_EPSILONS_OF_ROUNDING = 0.25


class GradientProbe(RoundedOperands):
    """It rounds each value as if that had been multiplied by `grid`."""

    def __init__(self, precision: Precision, own: Precision, grid: float) -> None:
        super().__init__(precision, own)
        self._grid = grid
        dtypes = (torch.bfloat16, torch.float16, torch.float32, torch.float64)
        self._dtype = next(dtype for dtype in dtypes if torch.finfo(dtype).eps <= precision.epsilon)

    def as_port(self, truth: Any, probed: Any, _precision: Precision | None = None) -> Any:
        """A small gradient may also underflow when it is stored."""
        probed = super().as_port(truth, probed)
        return probed.to(self._dtype).to(probed).where(probed.abs() < torch.finfo(self._dtype).tiny, probed)

    def dispatch(self, operation: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        name = "" if "out" in kwargs else operation.__name__.partition(".")[0]
        result = self._in_dtype_of_port(operation, args, kwargs) if name in _SUMS_OVER_ROWS else None
        result = super().dispatch(operation, args, kwargs) if result is None else result
        return (
            result + self._error_of_fused_softmax(*args[:3]).to(result) if name == "_softmax_backward_data" else result
        )

    def _rounded(self, value: Any) -> Any:
        if self._grid == 1 or not is_roundable(value):
            return super()._rounded(value)
        rounded = super()._rounded(value * self._grid) / self._grid
        return rounded.where(rounded.isfinite(), value)

    def _error_of_fused_softmax(self, gradient: Any, weights: Any, axis: int) -> Any:
        """A softmax's backward subtracts each row's mean gradient. Fused attention takes that from its rounded output.

        Its error thus has the size of a typical mean, and does not shrink with the length of the row.
        """
        gradient, weights = gradient.double(), weights.double()
        mean, size = ((weights * gradient**power).sum(axis, keepdim=True) for power in (1, 2))
        share = (mean**2 / size).nanmean()
        error = _EPSILONS_OF_ROUNDING * self._epsilon * (share * size).sqrt().nan_to_num(0, 0, 0)
        # Any sign that the data do not decide will do, and the model's random numbers must not be drawn.
        signs = torch.arange(error.numel(), device=error.device).double().square().sin().view(error.shape)
        return weights * error.copysign(signs)

    def _in_dtype_of_port(self, operation: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """None if that is not narrower, or cannot be."""
        dtypes = {each.dtype for each in tree_leaves(args) if torch.is_tensor(each) and each.is_floating_point()}
        if len(dtypes) != 1 or (own := dtypes.pop()).itemsize <= self._dtype.itemsize:
            return None
        result = _cast(operation(*_cast(args, own, self._dtype), **kwargs), self._dtype, own)
        # A sum that the port takes in a wider dtype may overflow in its own.
        if not all(each.to_dense().isfinite().all() for each in tree_leaves(result) if each is not None):
            return None
        return args[0].copy_(result) if operation._schema.is_mutable else result


def _cast(values: Any, source: Any, target: Any) -> Any:
    return tree_map_only(torch.Tensor, lambda tensor: tensor.to(target) if tensor.dtype == source else tensor, values)
