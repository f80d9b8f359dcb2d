"""Lists of PyTorch's and JAX's scalars, as a training loop gathers them."""

import subprocess
import sys

import jax.numpy as jnp
import numpy as np
import pytest
import torch

import tolera


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_losses_that_require_grad(dtype):
    losses = torch.tensor([[1.0, 1.5], [2.0, 3.0]], dtype=dtype, requires_grad=True) * 2
    listed = [list(row) for row in losses]
    tolera.assert_close(listed, losses, exact=True, check_dtype=True)
    assert tolera.isclose(listed, [[2, 3], [4, 7]]).tolist() == [[True, True], [True, False]]
    assert tolera.equal([listed[0][1], 0.1, torch.tensor(257), jnp.bfloat16(5)], [3, 0.1, 257, 5])


def test_bf16_of_jax():
    values = jnp.array([1, 1.5], jnp.bfloat16)
    tolera.assert_close(list(values), values, exact=True, check_dtype=True)


def test_bf16_of_pytorch_needs_no_ml_dtypes():
    code = """
import sys, torch, tolera
sys.modules["ml_dtypes"] = None
x = torch.tensor([1, 2], dtype=torch.bfloat16)
print(tolera.equal(list(x), [1, 2]), tolera.equal([x[0], 3], x))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "False"]


def test_items_keep_their_values_or_are_refused():
    assert tolera.equal([torch.tensor(1 + 2j).conj()], np.array([1 - 2j]))
    with pytest.raises(ValueError, match=f"a holds {2**53 + 1}"):
        tolera.equal([torch.tensor(2**53 + 1), torch.tensor(0.5)], [2**53, 0.5])
    with pytest.raises(ValueError, match="a cannot be read"):
        tolera.equal([torch.ones(1), torch.ones(2)], [1, 1])
    with pytest.raises(TypeError, match="an item of a is a sparse"):
        tolera.equal([torch.ones(1).to_sparse()], [[1]])


@pytest.mark.parametrize("tensor", [torch.tensor, jnp.array])
def test_a_list_beside_a_tensor_of_integers_gets_no_tolerance(tensor):
    tolera.assert_close([1.0, 10**8], tensor([1, 10**8]))
    assert not tolera.compare([1.0, 10**8 + 1], tensor([1, 10**8])).ok
