"""Operators with lists, indices, optional tensors and several outputs, and dtypes that no chip takes."""

import numpy as np
import pytest

from tolera import ops

X = np.float32([[1, 5, 5], [7, 2, 3]])


def same(result, expected):
    np.testing.assert_array_equal(result, expected, strict=True)


def test_values_and_dtypes_are_those_of_numpy():
    same(ops.argmax(X), np.argmax(X))
    same(ops.argmax(X.T, dim=0, keepdim=True), np.argmax(X.T, 0, keepdims=True))
    same(ops.cat([X, X[:1].astype(np.float64)] * 4), np.concatenate([X, X[:1].astype(np.float64)] * 4))
    same(ops.cat((X, X[:, :0]), dim=-1), X)
    same(ops.index_select(X, 1, np.int32([2, 0, 2])), X[:, [2, 0, 2]])
    same(ops.matmul(X, X.T), X @ X.T)
    same(ops.matmul(X[0], X[1]), X[0] @ X[1])
    same(ops.matmul(X[:, :0], X.T[:0]), np.zeros((2, 2), np.float32))


def test_layer_norm_fills_the_statistics_that_are_asked_for():
    x = X.astype(np.float64)
    mean, rstd = np.empty(2), np.empty((2, 1))
    result = ops.layer_norm(x, 3, bias=x[0], eps=0.25, mean=mean, rstd=rstd)
    np.testing.assert_allclose(mean, x.mean(1), rtol=1e-14)
    np.testing.assert_allclose(rstd[:, 0], (x.var(1) + 0.25) ** -0.5, rtol=1e-14)
    np.testing.assert_allclose(result, (x - mean[:, None]) * rstd + x[0], rtol=1e-14)


def test_out_may_be_an_input():
    x = np.arange(90_000, dtype=np.int64).reshape(300, 300) % 7
    product = x @ x
    assert ops.matmul(x, x, out=x) is x
    same(x, product)
    ops.index_select(x, 0, np.arange(300)[::-1], out=x)
    same(x, product[::-1])


def test_dtypes_are_portable():
    same(ops.neg(np.int16([5])), np.int16([-5]))
    same(ops.le(np.uint32([4e9, 1]), np.uint32([2, 2])), [False, True])
    same(ops.eq(np.uint16([65535, 1]), 65535), [True, False])
    same(ops.nan_to_num(np.float64([np.nan, np.inf]), 0.1, 1e300, 0), [0.1, 1e300])
    same(ops.abs(np.complex128([3 + 4j])), [5.0])
    same(ops.maximum(np.uint64([2**63]), np.uint64([1])), np.uint64([2**63]))


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: ops.cat(X), TypeError, "tensors must be a list or tuple"),
        (lambda: ops.cat([]), ValueError, "tensors is empty"),
        (lambda: ops.cat([X, "x"]), TypeError, r"tensors\[1\]"),
        (lambda: ops.cat([X], 0.5), TypeError, "dim must be an integer"),
        (lambda: ops.argmax(X, 2), ValueError, "axis 2 is outside"),
        (lambda: ops.index_select(X, 0, [2]), ValueError, r"index holds 2, which is outside \[0, 2\)"),
        (lambda: ops.index_select(X, 0, X[0]), TypeError, "index is f32; accepted: i32 i64"),
        (lambda: ops.layer_norm(X, None), TypeError, "normalized_shape is required"),
        (lambda: ops.layer_norm(X, 3, mean=np.empty(2, int)), TypeError, "mean is i64"),
        (lambda: ops.matmul(X, 2), ValueError, "each needs rank 1 or more"),
    ],
)
def test_bad_input_names_the_argument(call, error, text):
    with pytest.raises(error, match=text):
        call()
