"""The habits of arrays on a GPU, for bindings/gpu.cc."""

import sys
import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from tolera.inputs._arrays import DLPACK_VERSION, EXPORT_ERRORS, Tensor, export
from tolera.inputs._kinds import is_instance

_LEGACY_STREAM = 0
_DLPACK_CPU = (1, 0)

_has_warned = False


def export_host_copy(tensor: Any, name: str, problem: str) -> object:
    """For when tolera cannot use the GPU: a NumPy array or a capsule, of a copy that the tensor's producer makes."""
    try:
        memory = _host_copy(tensor, name)
    except EXPORT_ERRORS as error:
        raise RuntimeError(f"{problem}. {name} could not be copied to the host either: {error}") from error
    _warn_once(f"{problem}. tolera copies CUDA tensors to the host instead, which is slower")
    return memory


def _host_copy(tensor: Any, name: str) -> object:
    if is_instance(tensor, "torch", "Tensor"):
        return export(tensor.detach().cpu(), name, False, False)[0]
    # Only recent releases copy through DLPack. Before those, CuPy had `get`, others `cpu`, and JAX `__array__`.
    for method in "get", "cpu":
        if hasattr(type(tensor), method):
            return export(getattr(tensor, method)(), name, False, False)[0]
    if hasattr(type(tensor), "__array__"):
        with suppress(*EXPORT_ERRORS):
            return np.asarray(tensor)
    return tensor.__dlpack__(max_version=DLPACK_VERSION, dl_device=_DLPACK_CPU, copy=True)


def _warn_once(message: str) -> None:
    global _has_warned
    if _has_warned:
        return
    _has_warned = True
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("tolera."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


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


def as_kind_of(like: Any, array: Any, itemsize: int) -> Tensor | None:
    """None if that kind would narrow the values, as JAX does outside its 64-bit mode."""
    result = Result(array)
    for module, name in ("torch", "Tensor"), ("cupy", "ndarray"):
        if is_instance(like, module, name):
            return sys.modules[module].from_dlpack(result)
    if not hasattr(like, "__array_namespace__"):
        return result
    taken = like.__array_namespace__().from_dlpack(result)
    return taken if getattr(getattr(taken, "dtype", None), "itemsize", itemsize) == itemsize else None
