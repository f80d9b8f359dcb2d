"""The probe of a backward pass, in which sums over all rows matter as much as the rounding of operands."""

from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from tolera.models._replay_limits import Precision
from tolera.models._rounding_probe import RoundedOperands

# PyTorch's kernels for these may add in the dtype of their operands, so their error grows with the number of rows.
_SUMS_OVER_ROWS = (
    *("native_layer_norm_backward", "native_group_norm_backward", "native_batch_norm_backward"),
    *("_fused_rms_norm_backward", "convolution_backward", "embedding_dense_backward", "_embedding_bag_backward"),
    *("sum", "index_add", "index_put", "_index_put_impl_", "scatter_add", "scatter_add_", "index_add_"),
)


class GradientProbe(RoundedOperands):
    """A port is allowed the error that PyTorch's own sums have in its dtype."""

    def __init__(self, precision: Precision, own: Precision) -> None:
        super().__init__(precision, own)
        dtypes = (torch.bfloat16, torch.float16, torch.float32, torch.float64)
        self._dtype = next(dtype for dtype in dtypes if torch.finfo(dtype).eps <= precision.epsilon)

    def dispatch(self, operation: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if operation.__name__.partition(".")[0] not in _SUMS_OVER_ROWS or kwargs.get("out") is not None:
            return super().dispatch(operation, args, kwargs)
        dtypes = {each.dtype for each in tree_leaves(args) if torch.is_tensor(each) and each.is_floating_point()}
        if len(dtypes) != 1 or (own := dtypes.pop()).itemsize <= self._dtype.itemsize:
            return super().dispatch(operation, args, kwargs)
        result = _cast(operation(*_cast(args, own, self._dtype), **kwargs), self._dtype, own)
        # A sum that the port takes in a wider dtype may overflow in its own.
        if not all(each.to_dense().isfinite().all() for each in tree_leaves(result) if each is not None):
            return super().dispatch(operation, args, kwargs)
        return args[0].copy_(result) if operation._schema.is_mutable else result


def _cast(values: Any, source: Any, target: Any) -> Any:
    return tree_map_only(torch.Tensor, lambda tensor: tensor.to(target) if tensor.dtype == source else tensor, values)
