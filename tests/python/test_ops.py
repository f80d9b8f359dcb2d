"""tolera.ops on NumPy arrays, and the public names. frameworks/test_torch_ops.py checks each operator's values."""

import inspect
import tomllib
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import tolera
from tolera import _compare, ops

HERE = Path(__file__).parent


def public_names():
    """Each name, and each parameter of each function with its position."""
    names = set()
    for prefix, owner in (("tolera", tolera), ("tolera.ops", ops), ("tolera.Report", tolera.Report)):
        for name in getattr(owner, "__all__", [name for name in vars(owner) if not name.startswith("_")]):
            value = getattr(owner, name)
            names.add(f"{prefix}.{name}")
            parameters = inspect.signature(value).parameters.values() if inspect.isfunction(value) else ()
            for position, parameter in enumerate(parameters):
                if parameter.kind is parameter.VAR_KEYWORD:
                    names.update(f"{prefix}.{name} *{option}" for option in _compare.Options.__annotations__)
                else:
                    place = "*" if parameter.kind is parameter.KEYWORD_ONLY else f"{position}:"
                    names.add(f"{prefix}.{name} {place}{parameter.name}")
    return names | {f"tolera.TensorReport.{name}" for name in tolera.TensorReport.__annotations__}


def test_public_names_are_those_promised():
    promised = set()
    for line in (HERE / "public_names.txt").read_text().splitlines():
        if not line.startswith("#"):
            name, *parameters = line.split()
            promised |= {name, *(f"{name} {parameter}" for parameter in parameters)}
    assert not promised - public_names(), "these were removed or changed"
    assert not public_names() - promised, "add these to public_names.txt"
    assert tolera.TensorReport.__annotations__.keys() <= tolera.compare(1, 1).tensors[0].keys()


def test_version_is_that_of_the_package():
    assert tolera.__version__ == tomllib.loads((HERE / "../../pyproject.toml").read_text())["project"]["version"]


def same(result, values, dtype):
    np.testing.assert_array_equal(result, np.array(values, dtype), strict=True)


def test_every_kind_of_parameter():
    x = np.arange(6, dtype=np.int16).reshape(2, 3)
    same(ops.add(x, 1), x + 1, np.int16)
    same(ops.sub(10, other=x, alpha=2), 10 - 2 * x, np.int16)
    same(ops.mul(x, 0.5), x / 2, np.float32)
    same(ops.reduce_sum(x, -1, keepdim=True), [[3], [12]], np.int64)
    same(ops.mean(x, dim=[0], dtype="f64"), [1.5, 2.5, 3.5], np.float64)
    same(ops.cast(x, ml_dtypes.bfloat16), x, ml_dtypes.bfloat16)
    same(ops.expand(x[0], (2, -1)), [[0, 1, 2]] * 2, np.int16)
    same(ops.where(x > 2, x, 0), [[0, 0, 0], [3, 4, 5]], np.int16)
    same(ops.nan_to_num(np.float32([np.nan, np.inf]), 1, 2, 3), [1, 2], np.float32)
    assert type(ops.max(x)) is np.int16
    assert ops.fill(x[0], 7).base is x.base
    ops.copy(x[1], [1.9])
    same(x, [[7, 7, 7], [1, 1, 1]], np.int16)


def test_a_result_is_laid_out_like_its_input_and_owns_its_memory():
    x = np.arange(24.0).reshape(2, 3, 4).transpose(2, 0, 1)[::-1]
    root = tolera.sqrt(x)
    same(root, np.sqrt(x), np.float64)
    assert root.strides == np.sqrt(x).strides
    assert root.flags.owndata
    assert root.flags.writeable
    assert not root.flags.c_contiguous


@pytest.mark.parametrize("size", [10, 300_000])
@pytest.mark.parametrize(
    ("source", "target"), [(np.s_[:], np.s_[:]), (np.s_[:-1], np.s_[1:]), (np.s_[::-1], np.s_[:])], ids=str
)
def test_out_may_overlap_the_input(size, source, target):
    x = np.arange(size, dtype=np.float64) ** 2
    roots, out = np.sqrt(x[source]), x[target]
    assert tolera.sqrt(x[source], out=out) is out
    same(out, roots, np.float64)


X = np.ones(3, np.float32)
HUGE = np.broadcast_to(True, 2**40)


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: tolera.sqrt(X, out=np.ones(4, np.float32)), ValueError, r"out is \[4\]"),
        (lambda: tolera.sqrt(X, out=np.ones(3, int)), TypeError, "out is i64"),
        (lambda: tolera.sqrt(X, out=np.broadcast_to(X, 3)), ValueError, "out is read-only"),
        (lambda: tolera.sqrt(X, out=X.astype(">f4")), ValueError, "out must be aligned and in this machine's"),
        (lambda: tolera.sqrt(X, out=[0, 0, 0]), TypeError, "out must be an array"),
        (lambda: tolera.sqrt(X, out=np.ma.array(X)), TypeError, "out is a masked array"),
        (lambda: tolera.sqrt(X.astype(np.uint32)), TypeError, "sqrt: x is u32"),
        (lambda: tolera.data_compare(X, X.astype(np.float16)), TypeError, "x1 is f32 and x2 is f16"),
        (lambda: ops.zero(None), TypeError, "self is required"),
        (lambda: ops.add(X, X, alpha=X), TypeError, "alpha must be a number"),
        (lambda: ops.amax(X, 1), ValueError, "amax: axis 1 is outside"),
        (lambda: ops.amax(X, "0"), TypeError, "dim must be an integer"),
        (lambda: ops.amax(X, 2**70), ValueError, "dim does not fit"),
        (lambda: ops.cast(X, None), TypeError, "dtype is required"),
        (lambda: ops.cast(X, 3), TypeError, "dtype must be a dtype"),
        (lambda: ops.expand(X, [1] * 64 + [3]), ValueError, "size has more than 64"),
        (lambda: ops.expand(X, [2**62, 3]), ValueError, "expand: "),
        (lambda: ops.eq(HUGE, HUGE[:, None]), ValueError, "too large"),
        (lambda: ops.expand(X, [2**58, 3]), MemoryError, "allocate"),
    ],
)
def test_bad_input_names_the_argument(call, error, text):
    with pytest.raises(error, match=text):
        call()


@pytest.mark.parametrize("poison", [np.nan, np.inf, -np.inf])
def test_a_masked_key_does_not_reach_the_queries_that_cannot_see_it(poison):
    query, key, value = np.random.default_rng(0).normal(size=(3, 1, 1, 37, 8)).astype(np.float32)
    seen = np.tril(np.ones((37, 37), bool))
    scores = np.where(seen, query @ key.swapaxes(-1, -2) / np.sqrt(8), -np.inf)
    weights = np.exp(scores) / np.exp(scores).sum(-1, keepdims=True)
    key[0, 0, 30, 0] = poison
    for mask in ({"is_causal": True}, {"attn_mask": seen}):
        out = ops.scaled_dot_product_attention(query, key, value, **mask)
        np.testing.assert_allclose(out[0, 0, :30], (weights @ value)[0, 0, :30], atol=1e-5)
        assert np.isnan(out[0, 0, 30:]).any()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_pow_overflows_only_where_the_result_does(dtype):
    largest = np.full(19, np.finfo(dtype).max)
    assert np.array_equal(ops.pow(largest, np.ones_like(largest)), largest)
    assert np.array_equal(ops.pow(-largest, np.ones_like(largest)), -largest)
    assert np.isposinf(ops.pow(largest, np.full_like(largest, 1.001))).all()


def test_index_fill_counts_negative_indices_from_the_end():
    assert ops.index_fill(np.zeros(4), 0, np.array([-1, -4]), 2).tolist() == [2, 0, 0, 2]
    with pytest.raises(ValueError, match=r"holds -5, which is outside \[-4, 4\)"):
        ops.index_fill(np.zeros(4), 0, np.array([-5]), 2)
