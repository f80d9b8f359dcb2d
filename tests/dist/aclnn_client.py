"""Calls the installed C interface through ctypes, with the prototypes that its headers declare."""

import ctypes
import re
from dataclasses import dataclass

import numpy as np

DTYPES = {"float32": 0, "float16": 1, "int8": 2, "int32": 3, "uint8": 4, "int16": 6, "int64": 9, "float64": 11}
DTYPES |= {"bool": 12, "complex64": 16, "complex128": 17}
INT4 = 29
PLAIN, BLOCKED = 2, 29
DEFAULT_COPY = 4
C_TYPES = {"double": ctypes.c_double, "float": ctypes.c_float, "bool": ctypes.c_bool, "int8_t": ctypes.c_int8}
C_TYPES |= {"int64_t": ctypes.c_int64, "uint64_t": ctypes.c_uint64, "size_t": ctypes.c_size_t}


class RefusedError(Exception):
    pass


@dataclass
class Described:
    """A tensor over the bytes of `storage`, just as aclCreateTensor is told."""

    storage: np.ndarray
    shape: tuple
    strides: tuple
    offset: int = 0
    dtype: int | None = None
    format: int = PLAIN
    misalignment: int = 0


def c_type(name):
    return ctypes.c_void_p if "*" in name or name == "aclrtStream" else C_TYPES.get(name, ctypes.c_int)


def int64s(values):
    return (ctypes.c_int64 * len(values))(*values)


class Client:
    def __init__(self, root):
        self.library = ctypes.CDLL(str(root / "lib64/libopapi.so"))
        self.parameters = {}
        text = "".join(re.sub("//.*", "", path.read_text()) for path in (root / "include").glob("acl*/*.h"))
        for result, name, parameters in re.findall(r"(?m)^([\w *]+) (acl\w+)\(([^;()]*)\);", text):
            types = [each.strip().rpartition(" ")[0].removeprefix("const ") for each in parameters.split(",")]
            self.parameters[name] = types = [each for each in types if each]
            function = getattr(self.library, name)
            function.argtypes, function.restype = [c_type(each) for each in types], c_type(result)
        self.check(self.library.aclrtSetDevice(0))

    def check(self, status):
        if status != 0:
            raise RefusedError(f"{status}: {ctypes.string_at(self.library.aclGetRecentErrMsg()).decode()}")

    def call(self, entry, *arguments):
        """Both phases. Arrays go to the device and come back, so a result is found in the array given for it."""
        self.blocks, self.handles = {}, []
        try:
            types = self.parameters[f"aclnn{entry}GetWorkspaceSize"][:-2]
            converted = [self.convert(value, kind) for value, kind in zip(arguments, types, strict=True)]
            size, executor = ctypes.c_uint64(), ctypes.c_void_p()
            prepare = getattr(self.library, f"aclnn{entry}GetWorkspaceSize")
            self.check(prepare(*converted, ctypes.byref(size), ctypes.byref(executor)))
            workspace = self.block_of(np.zeros(size.value, np.uint8))
            self.check(getattr(self.library, f"aclnn{entry}")(workspace, size, executor, None))
            self.check(self.library.aclrtSynchronizeDevice())
            for array, block in self.blocks.values():
                self.check(self.library.aclrtMemcpy(array.ctypes.data, array.nbytes, block, array.nbytes, DEFAULT_COPY))
        finally:
            for destroy, handle in self.handles:
                destroy(handle)
            for _, block in self.blocks.values():
                self.library.aclrtFree(block)

    def block_of(self, array):
        if array.size == 0:
            return None
        if id(array) not in self.blocks:
            block = ctypes.c_void_p()
            self.check(self.library.aclrtMalloc(ctypes.byref(block), array.nbytes, 0))
            self.check(self.library.aclrtMemcpy(block, array.nbytes, array.ctypes.data, array.nbytes, DEFAULT_COPY))
            self.blocks[id(array)] = array, block.value
        return self.blocks[id(array)][1]

    def tensor(self, value):
        if not isinstance(value, Described):
            storage = value if value.base is None else value.base
            offset = (value.ctypes.data - storage.ctypes.data) // value.itemsize
            value = Described(storage, value.shape, tuple(each // value.itemsize for each in value.strides), offset)
        dtype = DTYPES[value.storage.dtype.name] if value.dtype is None else value.dtype
        address = self.block_of(value.storage)
        view = int64s(value.shape), len(value.shape), dtype, int64s(value.strides), value.offset, value.format
        return self.library.aclCreateTensor(*view, None, 0, address and address + value.misalignment)

    def convert(self, value, kind):
        library = self.library
        if value is None or not kind.startswith("acl"):
            return value.encode() if isinstance(value, str) else value
        if kind == "aclDataType":
            return DTYPES[np.dtype(value).name]
        if kind == "aclTensor*":
            made = library.aclDestroyTensor, self.tensor(value)
        elif kind == "aclTensorList*":
            members = (ctypes.c_void_p * len(value))(*map(self.tensor, value))
            made = library.aclDestroyTensorList, library.aclCreateTensorList(members, len(value))
        elif kind == "aclIntArray*":
            made = library.aclDestroyIntArray, library.aclCreateIntArray(int64s(value), len(value))
        else:
            number = np.array(value, np.float32 if type(value) is float else None)
            made = library.aclDestroyScalar, library.aclCreateScalar(number.ctypes.data, DTYPES[number.dtype.name])
        self.handles.append(made)
        return made[1]
