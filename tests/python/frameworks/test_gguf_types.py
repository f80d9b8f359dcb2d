"""Quantised tensors, with the gguf package as the reference."""

import gguf
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch

import tolera

Type = gguf.GGMLQuantizationType


def can(convert, data, kind):
    try:
        convert(data, kind)
    except NotImplementedError:
        return False
    return True


DECODED = [
    kind for kind, (_, size) in gguf.GGML_QUANT_SIZES.items() if can(gguf.dequantize, np.zeros(size, "u1"), kind)
]
QUANTISED = [kind for kind in DECODED if "Q" in kind.name or kind is Type.MXFP4]
QUANTISED = [kind for kind in QUANTISED if can(gguf.quantize, np.ones(256, "f4"), kind)]

DISTRIBUTIONS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "heavy tails": lambda random, shape: random.standard_t(2, shape),
    "loud columns": lambda random, shape: random.normal(size=shape) * random.lognormal(0, 2, shape[1]),
    "rows of any size": lambda random, shape: random.normal(size=shape) * np.logspace(4, -12, shape[0])[:, None],
    "sparse": lambda random, shape: random.normal(size=shape) * (random.random(shape) < 0.05),
    "ternary": lambda random, shape: random.integers(-1, 2, shape),
    "far from zero": lambda random, shape: random.normal(50, 1, shape),
}


def write(path, tensors, kind, **options):
    writer = gguf.GGUFWriter(path, "llama", **options)
    for name, blocks in tensors.items():
        writer.add_tensor(name, blocks, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def diff(folder, blocks, kind, truth, **options):
    np.savez(folder / "truth.npz", w=truth)
    return tolera.diff(write(folder / "a.gguf", {"w": blocks}, kind), folder / "truth.npz", **options)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", DECODED, ids=lambda kind: kind.name)
def test_random_blocks_decode_alike(tmp_path, kind):
    elements, size = gguf.GGML_QUANT_SIZES[kind]
    blocks = np.random.default_rng(kind).integers(0, 256, (2, 100, 5 * size), "u1")
    (tensor,) = diff(tmp_path, blocks, kind, gguf.dequantize(blocks, kind), exact=True, equal_nan=True).tensors
    assert tensor.ok and tensor.actual.shape == [2, 100, 5 * elements]
    assert tensor.actual.encoding == (kind.name if elements > 1 else None)


def test_the_writers_split_files(tmp_path):
    tensors = {f"w{i}": np.full((2, 3), i, "f4") for i in range(5)}
    write(tmp_path / "m.gguf", tensors, None, split_max_tensors=2, small_first_shard=True)
    np.savez(tmp_path / "truth.npz", **tensors)
    assert tolera.diff(tmp_path / "m-00001-of-00004.gguf", tmp_path / "truth.npz", exact=True)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", QUANTISED, ids=lambda kind: kind.name)
@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_right_blocks_pass_and_a_lost_or_wrong_row_fails(tmp_path, kind, distribution):
    truth = (0.02 * DISTRIBUTIONS[distribution](np.random.default_rng(0), (96, 512))).astype("f4")
    blocks = gguf.quantize(truth, kind)
    assert diff(tmp_path, blocks, kind, truth)
    assert diff(tmp_path, blocks, kind, truth.astype(ml_dtypes.bfloat16), dtype="bf16")
    for row in (np.zeros(512, "f4"), -truth[7]):
        blocks[7] = gguf.quantize(row, kind)
        (tensor,) = diff(tmp_path, blocks, kind, truth).tensors
        assert not tensor.ok and {element.index[0] for element in tensor.worst} == {7}


def test_sub_byte_arrays_of_jax_and_pytorch():
    assert tolera.compare(jnp.array([-8, 7], jnp.int4), np.array([-8, 7])).ok
    packed = torch.tensor([[0x21, 0xF7]], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    report = tolera.compare(packed, np.float32([[0.5, 1, 6, -6]]), exact=True)
    assert report.ok and report.tensors[0].actual.encoding == "F4"
