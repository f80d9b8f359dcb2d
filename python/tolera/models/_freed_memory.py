"""Gives the memory of freed tensors back to the system while a model runs.

PyTorch asks for aligned memory, and glibc then looks for a hole that is larger than the tensor. So once a verdict or
any other small object lies behind a freed tensor, the next tensor of that size does not fit, and the heap grows.
"""

import ctypes
import os

# Pages that are given back must be faulted in again, so it is not done after every tensor.
_BYTES_BETWEEN_TRIMS = 32 << 20
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if os.name == "posix" else None


class FreedMemory:
    def __init__(self) -> None:
        self._bytes = 0

    def add(self, size: int) -> None:
        """Of a tensor that will soon be freed."""
        self._bytes += size
        if self._bytes >= _BYTES_BETWEEN_TRIMS and _malloc_trim is not None:
            self._bytes = 0
            _malloc_trim(ctypes.c_size_t(0))
