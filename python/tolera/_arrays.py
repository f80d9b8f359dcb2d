"""The habits of each kind of array. bindings/tensors.cc calls this for all that is not a plain NumPy array.

No framework is imported here: one that the caller has not loaded cannot have made the argument.
"""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Tensor: TypeAlias = Any
"""An array of NumPy, PyTorch or JAX."""
TensorLike: TypeAlias = Any
"""A tensor, a number, nested lists of numbers, or whatever offers DLPack, the buffer protocol or `__array__`."""
DTypeLike: TypeAlias = Any
"""A name such as "bf16" or "float32", or a dtype of NumPy, PyTorch or JAX."""


def is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def export(value: Any, name: str, writable: bool, may_be_conjugated: bool) -> tuple[object, bool]:
    """A NumPy array or a DLPack capsule with the memory of `value`, and whether it holds the conjugates."""
    if is_instance(value, "torch", "Tensor"):
        return _export_torch(value, name, writable, may_be_conjugated)
    _refuse_masks(value, name)
    if isinstance(value, np.ndarray):
        return value, False
    if writable:
        raise TypeError(f"{name} must be an array of NumPy or PyTorch, not {type(value).__name__}")
    if value is None or isinstance(value, str | bytes):
        raise TypeError(f"{name} must be a tensor or a number, not {type(value).__name__}")
    if hasattr(value, "__dlpack__"):
        try:
            return value.__dlpack__(), False
        except (BufferError, RuntimeError, TypeError, ValueError):
            pass  # Such as a JAX array that is spread over several devices, which NumPy can still gather.
    try:
        array = np.asarray(value)
    except (RuntimeError, TypeError, ValueError) as error:
        kind = ValueError if isinstance(error, ValueError) else TypeError
        raise kind(f"{name} cannot be read as a tensor: {error}") from error
    if array.dtype == object:
        raise TypeError(f"{name} is a {type(value).__name__} that NumPy cannot read as numbers of one dtype")
    if isinstance(value, Sequence) and array.dtype.kind in "fc":
        _refuse_rounding(value, array, name)
    return array, False


def _refuse_rounding(items: Sequence[Any], array: NDArray[Any], name: str) -> None:
    """NumPy turns integers into floats when they stand beside one, which could make two different lists the same."""
    large = np.isfinite(array) & (np.abs(array.real) >= 2**53)
    if not large.any():
        return
    for given, stored in zip(np.array(items, dtype=object)[large], array[large], strict=True):
        if isinstance(given, int | np.integer) and int(given) != int(stored.real):
            raise ValueError(f"{name} holds {given}, which no dtype can hold exactly beside its other numbers")


def _refuse_masks(value: object, name: str, depth: int = 0) -> None:
    if is_instance(value, "numpy.ma", "MaskedArray") or is_instance(value, "torch.masked", "MaskedTensor"):
        verb = "holds" if depth else "is"
        raise TypeError(f"{name} {verb} a masked array; fill or select its values first, so that no mask is lost")
    if isinstance(value, list | tuple) and not set(map(type, value)) <= {bool, int, float, complex}:
        if depth == 64:
            raise ValueError(f"{name} is nested more than 64 deep")
        for item in value:
            _refuse_masks(item, name, depth + 1)


def _export_torch(tensor: Any, name: str, writable: bool, may_be_conjugated: bool) -> tuple[object, bool]:
    torch = sys.modules["torch"]
    if type(tensor) is not torch.Tensor:
        _refuse_masks(tensor, name)
        if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            raise TypeError(f"{name} is a {type(tensor).__name__}, which wraps its values; pass a plain tensor")
    if tensor.layout is not torch.strided or tensor.is_nested or tensor.is_quantized:
        kind = "nested" if tensor.is_nested else "quantized" if tensor.is_quantized else "sparse or opaque"
        raise TypeError(f"{name} is a {kind} tensor; make it a plain dense one first")
    # DLPack has no place for PyTorch's lazy conjugation and negation, and would drop them.
    conjugated, negated = tensor.is_conj(), tensor.is_neg()
    if writable:
        if tensor.requires_grad or conjugated or negated:
            raise ValueError(f"{name} cannot be written: it requires grad, or is a conjugate or negative view")
        torch.autograd.graph.increment_version(tensor)
    if negated:
        tensor = tensor.detach().resolve_neg()
        conjugated = tensor.is_conj()
    if conjugated:
        may_be_conjugated = may_be_conjugated and not tensor.is_cuda
        tensor = tensor.detach().conj() if may_be_conjugated else tensor.detach().resolve_conj()
    try:
        return torch.utils.dlpack.to_dlpack(tensor), conjugated and may_be_conjugated
    except (BufferError, RuntimeError, ValueError) as error:
        raise TypeError(f"{name} ({tensor.dtype} on {tensor.device}) cannot be read: {error}") from error


def wrapper_for(like: object) -> Callable[..., Tensor] | None:
    """What turns a result into the same kind of array as `like`; None where that is NumPy's."""
    if is_instance(like, "torch", "Tensor"):
        return _as_torch
    return _as_jax if is_instance(like, "jax", "Array") else None


# Where NumPy lacks the result's dtype, `array` holds its bits as integers and `dtype` names it.
def _as_torch(array: NDArray[Any], dtype: str | None = None) -> Tensor:
    torch = sys.modules["torch"]
    tensor = torch.from_numpy(array)
    return tensor if dtype is None else tensor.view(getattr(torch, dtype))


def _as_jax(array: NDArray[Any], dtype: str | None = None) -> Tensor:
    return sys.modules["jax"].device_put(array if dtype is None else array.view(extension_dtype(dtype)))


def extension_dtype(name: str) -> np.dtype[Any]:
    try:
        import ml_dtypes
    except ImportError:
        raise TypeError(f"NumPy has no dtype {name} without the package ml_dtypes; install it") from None
    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, name))
    return dtype


def dtype_name(dtype: DTypeLike) -> str:
    if isinstance(dtype, str) or is_instance(dtype, "torch", "dtype"):
        return str(dtype)
    try:
        return str(np.dtype(dtype).name)
    except (TypeError, ValueError):
        raise TypeError(f"dtype must be a dtype or its name, not {dtype!r}") from None
