"""DataCompare as one would write it by hand in Numba, which has no 16-bit floats and so gets their bits."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core.cgutils import ir


def widen_f16(_typing: Any, _bits: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.fpext(builder.bitcast(arguments[0], ir.HalfType()), ir.FloatType())

    return numba.float32(numba.uint16), generate


def widen_bf16(_typing: Any, _bits: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word = builder.zext(arguments[0], ir.IntType(32))
        return builder.bitcast(builder.shl(word, word.type(16)), ir.FloatType())

    return numba.float32(numba.uint16), generate


def counter_for(dtype: str) -> Callable[..., int]:
    intrinsic = {"f16": widen_f16, "bf16": widen_bf16}.get(dtype)
    widen = numba.extending.intrinsic(intrinsic) if intrinsic else np.float32

    def count(x1: Any, x2: Any, atol: np.float32, rtol: np.float32) -> int:
        total = 0
        for i in numba.prange(x1.size):
            total += abs(widen(x1[i]) - widen(x2[i])) > atol + rtol * abs(widen(x2[i]))
        return total

    compiled: Callable[..., int] = numba.njit(count, parallel=True)
    return compiled
