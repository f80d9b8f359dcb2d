"""Tensors of PyTorch and JAX on their way in and out."""

import resource
import subprocess
import sys

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch

import tolera

NAMES = """bool int8 uint8 int16 uint16 int32 uint32 float16 bfloat16 float32 complex64 float8_e4m3fn float8_e4m3fnuz
float8_e5m2 float8_e5m2fnuz float8_e8m0fnu"""


@pytest.mark.parametrize("name", NAMES.split())
def test_every_dtype_comes_in_and_goes_out(name):
    array = np.array([[1, 2, 4], [8, 16, 32]]).astype(getattr(ml_dtypes, name, name))
    tensor = torch.from_numpy(array.astype(np.complex64).real.copy()).to(getattr(torch, name))
    for given, kind, dtype in ((tensor.T, torch.Tensor, tensor.dtype), (jnp.asarray(array.T), jax.Array, array.dtype)):
        tolera.assert_close(given, array.T, exact=True, check_dtype=True)
        close = tolera.isclose(given, [1, 0])
        assert isinstance(close, kind)
        assert close.tolist() == np.isclose(array.T.astype(complex), [1, 0]).tolist()
        assert isinstance(tolera.isclose(given, 1, atol=[0, 1]), kind)
        assert type(tolera.isclose(array.T, given)) is np.ndarray
        copy = tolera.ops.cast(given, dtype)
        assert isinstance(copy, kind)
        assert copy.dtype == dtype
        assert tolera.equal(copy, array.T)
        assert tolera.allclose(given, array.T) is True


def test_lazy_views_keep_their_meaning():
    z = torch.tensor([[1 + 2j, 3 - 4j], [5j, 6]], requires_grad=True)
    values = z.detach().numpy()
    for view, right, wrong in (
        (z.conj(), values.conj(), values),
        (z.to(torch.complex128).mH, values.conj().T, values.T),
        (z.conj().imag, -values.imag, values.imag),
        (torch._neg_view(z.conj()), -values.conj(), -values),
    ):
        assert tolera.equal(view, right)
        assert tolera.compare(right, view, exact=True).ok
        assert not tolera.allclose(view, wrong)
        assert not tolera.compare(view, wrong).ok


def test_large_tensors_are_not_copied():
    """The tensors claim 256 MiB or more, so a copy would show in the peak."""
    real = torch.ones(2**26, requires_grad=True)
    tensors = [real, real.detach().view(torch.bfloat16), real.detach().view(torch.complex64).conj()]
    tensors += [real.detach().view(torch.float8_e5m2), jnp.ones(2**27, jnp.bfloat16).block_until_ready()]
    with open("/proc/self/clear_refs", "w") as file:
        file.write("5")  # forgets the peak so far
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for tensor in tensors:
        tolera.assert_close(tensor, tensor)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 16 * 1024


def test_state_dicts_of_a_model_and_its_optimizer():
    model = torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.BatchNorm1d(4))
    optimizer = torch.optim.Adam(model.parameters())
    model(torch.randn(3, 4)).sum().backward()
    optimizer.step()
    state = {"model": dict(model.named_parameters()), "optimizer": optimizer.state_dict()}
    changed = {**state, "model": {**state["model"], "0.bias": model[0].bias + 1}}
    report = tolera.compare(changed, state)
    assert [tensor.name for tensor in report.tensors if not tensor.ok] == ["model.0.bias"]
    assert {"optimizer.state.0.exp_avg", "optimizer.param_groups.0.lr"} <= {tensor.name for tensor in report.tensors}


def test_out_is_written_in_place_and_autograd_knows():
    x = torch.tensor([4.0, 9.0], dtype=torch.bfloat16)
    product = (torch.ones(2, requires_grad=True) * x).sum()
    assert tolera.sqrt(x, out=x) is x
    assert x.tolist() == [2, 3]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()


def test_a_jax_array_on_several_devices():
    code = """
import jax, numpy as np, tolera
jax.config.update("jax_num_cpu_devices", 2)
sharding = jax.NamedSharding(jax.sharding.Mesh(jax.devices("cpu"), "x"), jax.sharding.PartitionSpec("x"))
print(tolera.isclose(jax.device_put(np.arange(4), sharding), [0, 1, 2, 0]).tolist())
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[True, True, True, False]"


def without_storage():
    tensor = torch.ones(2)
    tensor.untyped_storage().resize_(0)
    return tensor


def deleted():
    array = jnp.ones(2)
    array.delete()
    return array


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("make", "text"),
    [
        (lambda: torch.ones(2, device="meta"), "meta"),
        (lambda: torch.ones(2).to_sparse(), "sparse"),
        (lambda: torch.nested.nested_tensor([torch.ones(2)]), "nested"),
        (lambda: torch.masked.masked_tensor(torch.ones(2), torch.tensor([True, False])), "masked"),
        (lambda: torch._subclasses.FakeTensorMode().from_tensor(torch.ones(2)), "FakeTensor"),
        (lambda: torch.ones(2, dtype=torch.complex32), "dtype"),
        (lambda: jax.random.key(0), "cannot be read"),
        (without_storage, "storage was freed"),
        (deleted, "deleted"),
    ],
)
def test_what_has_no_plain_values_is_refused(make, text):
    tensor = make()
    with pytest.raises((TypeError, ValueError), match=f"^b .*({text})"):
        tolera.isclose([1, 1], tensor)


def test_what_cannot_be_written_or_traced_is_refused():
    with pytest.raises(ValueError, match=r"^out cannot be written"):
        tolera.sqrt([1.0], out=torch.ones(1, requires_grad=True))
    with pytest.raises(TypeError, match=r"^out must be an array of NumPy or PyTorch"):
        tolera.sqrt([1.0], out=jnp.ones(1))
    with pytest.raises(TypeError, match=r"^x cannot be read"):
        jax.jit(tolera.sqrt)(jnp.ones(1))


@pytest.mark.parametrize("kept_bytes", [0, 396])
def test_a_view_of_freed_storage_is_refused(kept_bytes):
    view = torch.ones(100)[50:]
    view.untyped_storage().resize_(kept_bytes)
    with pytest.raises(ValueError, match="storage was freed or shrunk"):
        tolera.equal(view, view)
    assert tolera.equal(torch.ones(100)[100:], np.ones(0))


def test_a_wide_result_is_not_narrowed_for_jax():
    assert int(tolera.ops.add(jnp.array([1], jnp.int32), np.array([2**40]))[0]) == 2**40 + 1
