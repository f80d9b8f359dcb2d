"""The habits of each kind of array. bindings/tensors.cc calls this for all that is not a plain NumPy array.

No framework is imported here: one that the caller has not loaded cannot have made the argument.
"""

import cmath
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

_PYTHON_NUMBERS = {bool, int, float, complex}
_DLPACK_CUDA_DEVICES = (2, 13)  # device memory and managed memory
_DLPACK_LEGACY_STREAM = 1


def is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray | memoryview)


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
    if is_instance(value, "dask.array", "Array"):
        from tolera._dask_blocks import checked

        value = checked(value, name)
    if hasattr(value, "__dlpack__"):
        try:
            return _export_dlpack(value), False
        except (BufferError, RuntimeError, TypeError, ValueError):
            pass  # Such as a JAX array that is spread over several devices, which NumPy can still gather.
    try:
        array = np.asanyarray(value)
    except (RuntimeError, TypeError, ValueError) as error:
        kind = ValueError if isinstance(error, ValueError) else TypeError
        raise kind(f"{name} cannot be read as a tensor: {error}") from error
    _refuse_masks(array, name)
    if array.dtype == object:
        raise TypeError(f"{name} is a {type(value).__name__} that NumPy cannot read as numbers of one dtype")
    if is_list(value) and array.dtype.kind in "fcV":
        _refuse_rounding(value, array, name)
    return array, False


def _export_dlpack(value: Any) -> object:
    # Asked for no stream, some producers on a GPU wait for nothing.
    on_gpu = hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in _DLPACK_CUDA_DEVICES
    return value.__dlpack__(stream=_DLPACK_LEGACY_STREAM) if on_gpu else value.__dlpack__()


def _refuse_rounding(items: Any, array: NDArray[Any], name: str) -> None:
    """NumPy gives all items of a list one dtype, which could make two different lists the same."""
    if not is_list(items):
        items = np.asarray(items)
        if items.dtype == array.dtype:
            return
        items = items.ravel().tolist()
    elif not set(map(type, items)) <= _PYTHON_NUMBERS:
        for index, item in enumerate(items):
            _refuse_rounding(item, array[index, ...], name)
        return
    for given, stored in zip(items, array.ravel().tolist(), strict=True):
        if given != stored and not cmath.isnan(given):
            raise ValueError(f"{name} holds {given}, which NumPy would round beside its other numbers")


def _refuse_masks(value: Any, name: str, depth: int = 0) -> None:
    if is_instance(value, "dask.array", "Array"):
        value = value._meta  # of the kind of its blocks
    if is_instance(value, "numpy.ma", "MaskedArray") or is_instance(value, "torch.masked", "MaskedTensor"):
        verb = "holds" if depth else "is"
        raise TypeError(f"{name} {verb} a masked array; fill or select its values first, so that no mask is lost")
    if is_list(value) and not set(map(type, value)) <= _PYTHON_NUMBERS:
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
    if _outgrows_storage(tensor):
        raise ValueError(f"{name} has shape {list(tensor.shape)}, but its storage was freed or shrunk")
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


def _outgrows_storage(tensor: Any) -> bool:
    """Sharded training frees the storage under a parameter, and leaves its views as they were."""
    try:
        stored: int = tensor.untyped_storage().nbytes()
    except RuntimeError:
        return False  # It has none, and DLPack will say why.
    end: int = tensor.storage_offset() + 1
    for size, stride in zip(tensor.shape, tensor.stride(), strict=True):
        if size == 0:
            return False
        end += (size - 1) * stride
    return bool(end * tensor.element_size() > stored)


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
    jax = sys.modules["jax"]
    if dtype is not None:
        array = array.view(extension_dtype(dtype))
    # Outside its 64-bit mode, JAX would narrow a wide result without a word.
    return jax.device_put(array) if jax.dtypes.canonicalize_dtype(array.dtype) == array.dtype else array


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
        described = np.dtype(dtype)
    except (TypeError, ValueError):
        raise TypeError(f"dtype must be a dtype or its name, not {dtype!r}") from None
    if not described.isnative:
        raise ValueError(f"dtype must be in this machine's byte order, not {described.str}")
    return str(described.name)
