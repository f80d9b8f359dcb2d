"""Values below a byte, with ml_dtypes as the reference."""

import json
import struct

import ml_dtypes
import numpy as np
import pytest

import tolera

FLOATS = [("F4", ml_dtypes.float4_e2m1fn), ("F6_E2M3", ml_dtypes.float6_e2m3fn), ("F6_E3M2", ml_dtypes.float6_e3m2fn)]


@pytest.mark.parametrize(("encoding", "dtype"), FLOATS)
def test_every_code_in_safetensors(tmp_path, encoding, dtype):
    bits = ml_dtypes.finfo(dtype).bits
    # Rows of an odd length start inside a byte.
    codes = (np.arange(64 * 7, dtype="u1") % 2**bits).reshape(64, 7)
    data = np.packbits(np.unpackbits(codes.reshape(-1, 1), axis=1, count=bits, bitorder="little"), bitorder="little")
    header = json.dumps({"w": {"dtype": encoding, "shape": codes.shape, "data_offsets": [0, data.size]}}).encode()
    (tmp_path / "a.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + data.tobytes())
    np.savez(tmp_path / "b.npz", w=np.asfortranarray(codes.view(dtype).astype("f4")))
    report = tolera.diff(tmp_path / "a.safetensors", tmp_path / "b.npz", exact=True)
    assert report.ok and report.tensors[0].actual.encoding == encoding


@pytest.mark.parametrize(("encoding", "dtype"), FLOATS)
def test_only_the_nearest_float_passes(encoding, dtype):
    largest = float(ml_dtypes.finfo(dtype).max)
    truth = np.linspace(-largest, largest, 202, dtype="f4")
    rounded = truth.astype(dtype)
    assert tolera.compare(rounded, truth).tensors[0].actual.encoding == encoding
    assert tolera.compare(rounded, truth) and tolera.compare(truth, rounded) and tolera.compare(rounded, rounded)
    assert tolera.compare(rounded, truth.astype(ml_dtypes.bfloat16))
    assert not tolera.compare(rounded, truth, exact=True)
    for position in range(truth.size):
        wrong = rounded.copy()
        wrong.view("u1")[position] ^= 1
        (tensor,) = tolera.compare(wrong, truth).tensors
        assert not tensor.ok and [element.index for element in tensor.first] == [[position]]
        assert not tolera.compare(wrong, rounded)


@pytest.mark.parametrize(("encoding", "name"), [("I2", "int2"), ("U2", "uint2"), ("I4", "int4"), ("U4", "uint4")])
def test_integers_are_exact(encoding, name):
    limits = ml_dtypes.iinfo(getattr(ml_dtypes, name))
    values = np.arange(limits.min, limits.max + 1)
    report = tolera.compare(values.astype(limits.dtype)[::-1], values[::-1])
    assert report.ok and report.tensors[0].actual.encoding == encoding
    assert not tolera.compare(values.astype(limits.dtype), values + (values == 0))


def test_check_dtype_tells_an_encoding_from_its_values():
    values = np.float32([1, 2])
    with pytest.raises(AssertionError, match="F4"):
        tolera.assert_close(values.astype(ml_dtypes.float4_e2m1fn), values, check_dtype=True)
