"""The habits of arrays on a GPU, for bindings/gpu.cc."""

import sys
from typing import Any

from tolera._arrays import Tensor, is_instance

_LEGACY_STREAM = 0


def stream_of(tensor: Any) -> int:
    """The cudaStream_t on which the capsule that `export` took from `tensor` is ready."""
    if is_instance(tensor, "torch", "Tensor"):
        return int(sys.modules["torch"].cuda.current_stream(tensor.device).cuda_stream)
    # `export` asks other producers to make the legacy stream wait for their own.
    return _LEGACY_STREAM


class Result:
    """A result on a GPU whose inputs were of no known framework. Any framework's `from_dlpack` takes it."""

    def __init__(self, array: Any) -> None:
        self._array = array

    def __dlpack_device__(self) -> Any:
        return self._array.__dlpack_device__()

    def __dlpack__(self, *, stream: object = None, **options: Any) -> Any:
        """The values are complete, so no stream has anything to wait for."""
        return self._array.__dlpack__(**options)


def as_kind_of(like: Any, array: Any) -> Tensor:
    result = Result(array)
    for module, name in ("torch", "Tensor"), ("cupy", "ndarray"):
        if is_instance(like, module, name):
            return sys.modules[module].from_dlpack(result)
    return like.__array_namespace__().from_dlpack(result) if hasattr(like, "__array_namespace__") else result
