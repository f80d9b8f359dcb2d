"""Runs PyTorch as if operations had coarser operands, to see how much rounding a module's result can show.

Attention with large scores, a difference of large terms and a product of quantised operands show far more than most.
"""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from tolera import _core
from tolera.models._module_calls import ModelCalls
from tolera.models._operations import QuietMode
from tolera.models._replay_limits import Precision

_BITS_OF = {2: torch.int16, 4: torch.int32, 8: torch.int64}
# The probe must be this much coarser than the model, to stand out from the model's own rounding.
_PROBE_TO_MODEL = 4
# From f32 on, the order of a sum gives an operation the error of about so many roundings.
_ROUNDINGS_OF_WIDE_SUM = 8
_SOFTMAXES = ("_softmax", "_safe_softmax", "softmax")
_PRODUCTS = (
    *("mm", "addmm", "bmm", "baddbmm", "mv", "addmv", "matmul", "linear", "_grouped_mm"),
    *("convolution", "conv1d", "conv2d", "conv3d", "mkldnn_rnn_layer", "lstm", "gru"),
    *("embedding", "_embedding_bag", "_embedding_bag_forward_only"),
)
# The coarsest usual scheme has one scale for a whole tensor. Weights get this many steps on each side of zero, and
# activations this many in all, as x86 kernels give up a bit so that their sums cannot overflow.
_STEPS_OF_INT8 = 127


def epsilon_of_step(precision: Precision) -> float:
    """The share of a value by which one operation may move it, at most."""
    if precision.is_quantised:
        return 1 / _STEPS_OF_INT8
    return precision.epsilon * (_ROUNDINGS_OF_WIDE_SUM if precision.epsilon <= _core.epsilon_of("f32") else 1)


class RoundedOperands(QuietMode):
    """For a model that itself computes in `own`. Its errors then count `scale` times."""

    def __init__(self, precision: Precision, own: Precision, calls: ModelCalls | None = None) -> None:
        super().__init__()
        self._epsilon = max(precision.epsilon, _PROBE_TO_MODEL * own.epsilon)
        # Only f16 underflows at the sizes that weights have.
        is_f16 = precision.epsilon == _core.epsilon_of("f16")
        self._smallest_step = torch.finfo(torch.float16).tiny * self._epsilon if is_f16 else 0
        self._calls = calls
        self.scale = epsilon_of_step(precision) / self._epsilon
        self.largest_scores: dict[int, float] = {}  # of a softmax, by the number of outputs before it

    @contextmanager
    def active(self) -> Iterator[None]:
        # A fused attention would not round its scores, as a port may.
        with sdpa_kernel(SDPBackend.MATH), self:
            yield

    def as_port(self, truth: Any, probed: Any, _precision: Precision | None = None) -> Any:
        """The truth, with the errors that operands of the port's precision give it."""
        wide = torch.promote_types(truth.dtype if truth.itemsize > 1 else torch.float32, torch.float32)
        return truth.to(wide).lerp(probed.to(wide), self.scale).where(truth.isfinite(), truth)

    def dispatch(self, operation: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if (schema := getattr(operation, "_schema", None)) is not None:
            if self._calls and _name_of(operation) in _SOFTMAXES and is_roundable(args[0]) and args[0].numel():
                number = len(self._calls.modules)
                self.largest_scores[number] = max(self.largest_scores.get(number, 0), float(args[0].max()))
            # What is viewed or written must stay the same memory.
            pairs = zip(schema.arguments, args, strict=False)
            args = [arg if own.alias_info else self._rounded(arg) for own, arg in pairs]
        return operation(*args, **kwargs)

    def _rounded(self, value: Any) -> Any:
        if not is_roundable(value):
            return value
        dropped_bits = round(math.log2(self._epsilon / torch.finfo(value.dtype).eps))
        if dropped_bits <= 0:
            return value
        step = 1 << dropped_bits
        rounded = (value.view(_BITS_OF[value.itemsize]) + step // 2).bitwise_and_(-step).view(value.dtype)
        if self._smallest_step:
            is_subnormal = value.abs() < self._smallest_step / self._epsilon
            rounded = torch.where(is_subnormal, (value / self._smallest_step).round() * self._smallest_step, rounded)
        # The lowest value fills attention masks, and must stay finite.
        return torch.where(rounded.isinf(), value, rounded)


class QuantisedOperands(QuietMode):
    """Within the `modules`, the operands of products have 8 bits."""

    scale = 1.0

    def __init__(self, model: Any, modules: Collection[str], calls: ModelCalls) -> None:
        super().__init__()
        self._weights = {weight.untyped_storage().data_ptr() for weight in model.parameters() if is_roundable(weight)}
        self._modules = set(modules)
        self._calls = calls
        self.largest_scores: dict[int, float] = {}

    def active(self) -> "QuantisedOperands":
        return self

    def as_port(self, _truth: Any, probed: Any, precision: Precision) -> Any:
        probed = probed.float()
        step = _range_of(probed) / (2 * _STEPS_OF_INT8) if precision.step is None else precision.step
        return _in_steps(probed, step)

    def dispatch(self, operation: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if _name_of(operation) in _PRODUCTS and not self._modules.isdisjoint(self._calls.running):
            args = list(map(self._quantised, args))
        return operation(*args, **kwargs)

    def _quantised(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._quantised, value))
        # A bias is added in full.
        if not is_roundable(value) or value.dim() < 2 or not value.numel():
            return value
        is_weight = value.untyped_storage().data_ptr() in self._weights
        span = float(value.abs().max()) if is_weight else _range_of(value)
        return _in_steps(value.float(), span / _STEPS_OF_INT8).to(value.dtype)


def _range_of(values: Any) -> float:
    """It takes in zero, which every scheme holds exactly."""
    finite = values.nan_to_num(0, 0, 0)
    return max(float(finite.max()), 0) - min(float(finite.min()), 0) if values.numel() else 0


def _in_steps(values: Any, step: float) -> Any:
    return (values / step).round() * step if step > 0 else values


def _name_of(operation: Any) -> str:
    return str(operation.__name__).partition(".")[0]


def is_roundable(value: Any) -> bool:
    if type(value) not in (torch.Tensor, torch.nn.Parameter) or not value.is_floating_point():
        return False
    return value.layout is torch.strided and not (value.is_nested or value.is_meta) and value.itemsize in _BITS_OF
