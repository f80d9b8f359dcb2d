"""Tensors to and from ONNX Runtime, which converts only the types that NumPy itself has. The others go as bytes."""

import ctypes
import sys
from typing import Any

import numpy as np

from tolera import _core

# A recording holds nothing narrower than a byte.
_WIDER = {
    "int2": np.int8,
    "int4": np.int8,
    "uint2": np.uint8,
    "uint4": np.uint8,
    "float4_e2m1fn": np.float32,
    "float6_e2m3fn": np.float32,
    "float6_e3m2fn": np.float32,
}


def feed_of(value: object, label: str) -> Any:
    """An OrtValue."""
    values = sys.modules["onnxruntime"].OrtValue
    is_sub_byte = isinstance(value, np.ndarray) and value.dtype.name in _WIDER
    array = np.asarray(value if is_sub_byte else _core.to_numpy(value, label), order="C")
    if _is_numpys_own(array.dtype):
        return values.ortvalue_from_numpy(array)
    tensor = sys.modules["onnx"].numpy_helper.from_array(array)
    # The shape is taken from the array, also where packed values fill only its start.
    packed = np.frombuffer(bytearray(tensor.raw_data.ljust(array.nbytes, b"\0")), f"u{array.itemsize}")
    return values.ortvalue_from_numpy_with_onnx_type(packed.reshape(array.shape), tensor.data_type)


def array_of(value: Any) -> Any:
    """Of an OrtValue or an item of a sequence. None for strings, maps and an optional value that is absent."""
    onnx = sys.modules["onnx"]
    if not isinstance(value, sys.modules["onnxruntime"].OrtValue):
        return value if isinstance(value, np.ndarray) and value.dtype != object else None
    if not value.has_value() or not value.is_tensor() or value.element_type() == onnx.TensorProto.STRING:
        return None
    dtype = onnx.helper.tensor_dtype_to_np_dtype(value.element_type())
    if _is_numpys_own(dtype):
        return value.numpy()
    size = value.tensor_size_in_bytes()
    data = bytes((ctypes.c_char * size).from_address(value.data_ptr())) if size else b""
    tensor = onnx.TensorProto(data_type=value.element_type(), dims=value.shape(), raw_data=data)
    return onnx.numpy_helper.to_array(tensor).astype(_WIDER.get(dtype.name, dtype))


def _is_numpys_own(dtype: Any) -> bool:
    return bool(dtype.type.__module__ == "numpy")
