"""Arrays of values below a byte, which no dtype of tolera holds."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tolera.inputs._kinds import is_instance, refuse_mask

# The dtypes of ml_dtypes, which JAX uses too, with their encoding and the dtype that holds their values.
_ENCODINGS = {
    "int2": ("I2", "int8"),
    "uint2": ("U2", "uint8"),
    "int4": ("I4", "int8"),
    "uint4": ("U4", "uint8"),
    "float4_e2m1fn": ("F4", "float32"),
    "float6_e2m3fn": ("F6_E2M3", "float32"),
    "float6_e3m2fn": ("F6_E3M2", "float32"),
}
_F4_SIZES = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6], np.float32)


def decode_sub_byte(value: Any, name: str) -> tuple[NDArray[Any], str] | None:
    """A copy of the values in a wider dtype, and the name of their encoding. None for any other value."""
    if is_instance(value, "torch", "Tensor"):
        return (_unpack_torch_f4(value, name), "F4") if str(value.dtype) == "torch.float4_e2m1fn_x2" else None
    if not (isinstance(value, np.ndarray | np.generic) or is_instance(value, "jax", "Array")):
        return None
    if not isinstance(value.dtype, np.dtype) or value.dtype.type.__name__ not in _ENCODINGS:
        return None
    refuse_mask(value, name)
    encoding, wider = _ENCODINGS[value.dtype.type.__name__]
    return np.asarray(value).astype(wider), encoding


def _unpack_torch_f4(tensor: Any, name: str) -> NDArray[np.float32]:
    """Each element is two neighbours along the last axis, the first in the low bits."""
    if tensor.is_meta:
        raise TypeError(f"{name} is a meta tensor, which has no values")
    pairs = np.atleast_1d(tensor.detach().view(sys.modules["torch"].uint8).cpu().numpy())
    codes = np.stack([pairs & 15, pairs >> 4], axis=-1).reshape(*pairs.shape[:-1], 2 * pairs.shape[-1])
    values: NDArray[np.float32] = np.concatenate([_F4_SIZES, -_F4_SIZES])[codes]
    return values
