"""The habits of each kind of array. bindings/tensors.cc calls this for all that is not a plain NumPy array.

No framework is imported here: one that the caller has not loaded cannot have made the argument.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tolera.inputs._kinds import Kind, is_instance, kind_of, refuse_mask
from tolera.inputs._labels import columns_of, is_one_tensor, refuse_promoted_integers
from tolera.inputs._lists import items_of, map_items, stack
from tolera.inputs._quantised import is_of_bitsandbytes
from tolera.inputs._sub_byte import decode_sub_byte

Tensor: TypeAlias = Any
"""An array of NumPy, PyTorch or JAX."""
TensorLike: TypeAlias = Any
"""A tensor, a number, nested lists of numbers, or whatever offers DLPack, the buffer protocol or `__array__`."""
DTypeLike: TypeAlias = Any
"""A name such as "bf16" or "float32", or a dtype of NumPy, PyTorch or JAX."""

_PLAIN_SCALARS = (float, np.number)
_DLPACK_CUDA_DEVICES = (2, 13)  # device memory and managed memory
_DLPACK_LEGACY_STREAM = 1
DLPACK_VERSION = (1, 1)
EXPORT_ERRORS = (BufferError, RuntimeError, TypeError, ValueError)


@dataclass
class Refused:
    """In place of a tensor that cannot be compared. That is an error only if it is not skipped."""

    error: Exception


def export_decoded(value: Any, name: str, writable: bool, compared: bool) -> tuple[object, bool, str | None]:
    """What `export` gives, and the name of an encoding. Only a comparison takes values below a byte, widened."""
    decoded = decode_sub_byte(value, name) if compared else None
    if decoded is not None:
        return decoded[0], False, decoded[1]
    return *export(value, name, writable, compared), None


def export(value: Any, name: str, writable: bool, may_be_conjugated: bool) -> tuple[object, bool]:
    """A NumPy array or a DLPack capsule with the memory of `value`, and whether it holds the conjugates."""
    if is_instance(value, "torch", "Tensor"):
        return _export_torch(value, name, writable, may_be_conjugated)
    if isinstance(value, _PLAIN_SCALARS) and not writable:
        return np.asarray(value), False
    refuse_mask(value, name)
    if isinstance(value, np.ndarray):
        return value, False
    if writable:
        return _export_output(value, name), False
    if isinstance(value, Refused):
        raise value.error
    kind = kind_of(value)
    if kind is Kind.MAPPING:
        raise TypeError(f"{name} is a {type(value).__name__}; only compare and assert_close take mappings")
    if value is None or isinstance(value, str | bytes):
        raise TypeError(f"{name} must be a tensor or a number, not {type(value).__name__}")
    if kind is Kind.LIST:
        return _export_list(value, name), False
    refusal = None
    if kind is Kind.OTHER and hasattr(value, "__dlpack__"):
        try:
            return _export_dlpack(value), False
        except EXPORT_ERRORS as error:
            refusal = error  # Such as of a JAX array that is spread over several devices, which NumPy can still gather.
    return _read_by_numpy(value, name, refusal), False


def _export_dlpack(value: Any, **newer_options: object) -> object:
    # Asked for no stream, some producers on a GPU wait for nothing.
    on_gpu = hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] in _DLPACK_CUDA_DEVICES
    options = {"stream": _DLPACK_LEGACY_STREAM} if on_gpu else {}
    try:
        # Only a capsule with a version can say that its memory is read-only.
        return value.__dlpack__(max_version=DLPACK_VERSION, **options, **newer_options)
    except (BufferError, TypeError) as error:
        if type(error) not in (BufferError, TypeError):
            raise  # an error of the producer's own, and so not about the keywords
        return value.__dlpack__(**options)


def _export_output(value: Any, name: str) -> object:
    # JAX's arrays have a __setitem__ only to refuse it.
    assignable = hasattr(type(value), "__setitem__") and not is_instance(value, "jax", "Array")
    if not (is_instance(value, "cupy", "ndarray") or (assignable and hasattr(type(value), "__dlpack__"))):
        raise TypeError(f"{name} must be an array of NumPy or PyTorch, or one like CuPy's, not {type(value).__name__}")
    try:
        return _export_dlpack(value, copy=False)
    except EXPORT_ERRORS as error:
        raise ValueError(f"{name} cannot be written: {error}") from error


def _read_by_numpy(value: Any, name: str, dlpack_refusal: Exception | None = None) -> NDArray[Any]:
    if is_instance(value, "dask.array", "Array"):
        from tolera.dask._blocks import checked

        value = checked(value, name)
    if kind_of(value) is Kind.TABLE and not is_one_tensor(value) and (columns := columns_of(value)):
        return stack([_read_by_numpy(column, f"{name} column {label!r}") for label, column in columns.items()], name).T
    try:
        array: NDArray[Any] = np.asanyarray(value)
    except (RuntimeError, TypeError, ValueError) as error:
        kind = ValueError if isinstance(error, ValueError) else TypeError
        raise kind(f"{name} cannot be read as a tensor: {error}") from error
    refuse_mask(array, name)
    if array.dtype == object and dlpack_refusal is not None:
        raise TypeError(f"{name} cannot be read as a tensor: {dlpack_refusal}") from dlpack_refusal
    _refuse_objects(value, array, name)
    refuse_promoted_integers(value, array, name)
    return array


def _refuse_objects(value: object, array: NDArray[Any], name: str) -> None:
    if array.dtype == object:
        raise TypeError(f"{name} is a {type(value).__name__} that NumPy cannot read as numbers of one dtype")


def _export_list(items: Any, name: str) -> object:
    dtypes = {item.dtype if is_instance(item, "torch", "Tensor") else None for item in items_of(items, name)}
    if len(dtypes) == 1 and None not in dtypes:
        # PyTorch keeps the dtypes that NumPy lacks.
        try:
            stacked = map_items(items, lambda item: _plain_torch(item, name), sys.modules["torch"].stack)
        except RuntimeError as error:
            raise ValueError(f"{name} cannot be read as a tensor: {error}") from error
        return _export_torch(stacked, name, False, False)[0]
    array = stack(map_items(items, lambda item: _item_for_numpy(item, name)), name)
    _refuse_objects(items, array, name)
    return array


def _item_for_numpy(item: Any, name: str) -> object:
    if isinstance(item, np.ndarray | np.generic | Number | str | bytes | None):
        return item
    if is_instance(item, "torch", "Tensor"):
        tensor = _plain_torch(item, name)
        numpy_lacks_it = tensor.is_floating_point() and not hasattr(np, str(tensor.dtype).removeprefix("torch."))
        return (tensor.float() if numpy_lacks_it else tensor).numpy()
    if hasattr(type(item), "__dlpack__") and not hasattr(type(item), "__array__"):
        from tolera import _core  # not earlier: it imports this module while it loads

        return _core.to_numpy(item, f"an item of {name}")
    return _read_by_numpy(item, f"an item of {name}")


def _plain_torch(tensor: Any, name: str) -> Any:
    """On the CPU, without a gradient or a lazy sign."""
    _refuse_unreadable_torch(tensor, f"an item of {name}")
    if tensor.is_meta:
        raise TypeError(f"{name} holds a meta tensor, which has no values")
    return tensor.detach().resolve_conj().resolve_neg().cpu()


def _export_torch(tensor: Any, name: str, writable: bool, may_be_conjugated: bool) -> tuple[object, bool]:
    torch = sys.modules["torch"]
    _refuse_unreadable_torch(tensor, name)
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


def _refuse_unreadable_torch(tensor: Any, name: str) -> None:
    torch = sys.modules["torch"]
    if type(tensor) is not torch.Tensor:
        refuse_mask(tensor, name)
        if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            raise TypeError(f"{name} is a {type(tensor).__name__}, which wraps its values; pass a plain tensor")
        if is_of_bitsandbytes(tensor):
            raise TypeError(f"{name} holds codes of bitsandbytes without their scales; pass its module or state_dict()")
    if tensor.layout is not torch.strided or tensor.is_nested or tensor.is_quantized:
        kind = "nested" if tensor.is_nested else "quantized" if tensor.is_quantized else "sparse or opaque"
        raise TypeError(f"{name} is a {kind} tensor; make it a plain dense one first")
    if _outgrows_storage(tensor):
        raise ValueError(f"{name} has shape {list(tensor.shape)}, but its storage was freed or shrunk")


def _outgrows_storage(tensor: Any) -> bool:
    """Sharded training frees the storage under a parameter, and leaves its views as they were."""
    try:
        stored: int = tensor.untyped_storage().nbytes()
    except RuntimeError:
        return False  # It has none, and DLPack will say why.
    if tensor.is_contiguous() and not tensor.storage_offset():
        return bool(tensor.nbytes > stored)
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
