"""Runs PyTorch as if every operation had coarser operands, to see how much rounding a module's result can show."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode

_BITS_OF = {2: torch.int16, 4: torch.int32, 8: torch.int64}


class RoundedOperands(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, epsilon: float, smallest_step: float) -> None:
        super().__init__()
        self._epsilon = epsilon
        self._smallest_step = smallest_step
        self._is_paused = False

    @contextmanager
    def active(self) -> Iterator[None]:
        # A fused attention would not round its scores, as a port may.
        with sdpa_kernel(SDPBackend.MATH), self:
            yield

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False

    def __torch_dispatch__(self, operation: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if not self._is_paused:
            # What is viewed or written must stay the same memory.
            parameters = operation._schema.arguments
            args = [arg if own.alias_info else self._rounded(arg) for own, arg in zip(parameters, args, strict=False)]
        return operation(*args, **(kwargs or {}))

    def _rounded(self, value: Any) -> Any:
        if type(value) not in (torch.Tensor, torch.nn.Parameter) or not value.is_floating_point():
            return value
        if value.layout is not torch.strided or value.is_nested or value.itemsize not in _BITS_OF:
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
