"""The steps that real frameworks take part in for CUDA tensors, on the CPU tensors that are at hand."""

import jax.numpy as jnp
import numpy as np
import pytest
import torch

from tolera.inputs import _cuda


def test_a_result_that_jax_narrows_is_noticed():
    like = jnp.ones(1)
    assert _cuda.as_kind_of(like, np.array([2**32]), 8) is None
    assert _cuda.as_kind_of(like, np.array([7], np.int32), 4).tolist() == [7]


@pytest.mark.filterwarnings("ignore:no GPU")
def test_pytorch_copies_to_the_host_with_its_dtype_and_its_lazy_signs():
    for tensor in torch.ones(2, dtype=torch.bfloat16, requires_grad=True), torch.tensor([1 + 2j]).conj():
        copy = torch.from_dlpack(_cuda.export_host_copy(tensor, "a", "no GPU"))
        assert (copy.dtype, copy.tolist()) == (tensor.dtype, tensor.tolist())
