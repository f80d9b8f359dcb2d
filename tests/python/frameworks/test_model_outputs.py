"""What PyTorch and Transformers return, as a side."""

import copy
import warnings
from types import SimpleNamespace

import dask.array as da
import numpy as np
import pytest
import torch
import transformers

import tolera
from tolera._golden import Golden


def failing(actual, expected, **options):
    return [tensor.name for tensor in tolera.compare(actual, expected, **options).tensors if not tensor.ok]


@pytest.fixture(scope="module")
def model():
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        hidden_size=32, intermediate_size=64, num_attention_heads=4, num_hidden_layers=2, vocab_size=50
    )
    return transformers.LlamaForCausalLM(config).eval()


def output_of(model):
    with torch.no_grad():
        return model(torch.arange(7)[None])


def test_a_causal_models_output_passes_without_a_warning(model):
    with warnings.catch_warnings(action="error"):
        tolera.assert_close(output_of(model), output_of(model))
    assert tolera.compare(output_of(copy.deepcopy(model).double()), output_of(model), strict=True).ok


def test_a_fault_in_the_cache_is_found(model):
    faulty = output_of(model)
    faulty.past_key_values.layers[1].values[:, :, 4] = 0
    (name,) = failing(faulty, output_of(model))
    assert name.endswith(".layers.1.values")


def write_golden(folder, value):
    golden = Golden(folder, "case", True)
    golden.check(value)
    golden.write(may_replace=True)


def test_an_output_can_be_golden(model, tmp_path):
    write_golden(tmp_path, output_of(model))
    with warnings.catch_warnings(action="error"):
        Golden(tmp_path, "case", False).check(output_of(model))
    faulty = output_of(model)
    faulty.past_key_values.layers[0].keys += 1
    with pytest.raises(AssertionError, match=r"layers\.0\.keys"):
        Golden(tmp_path, "case", False).check(faulty)


def test_a_module_pairs_with_its_checkpoint(model, tmp_path):
    torch.save(model.state_dict(), tmp_path / "model.pt")
    assert tolera.compare(model, tmp_path / "model.pt", strict=True).ok
    changed = copy.deepcopy(model)
    changed.model.norm.weight.data[3] = 2
    assert failing(changed, tmp_path / "model.pt") == ["model.norm.weight"]


def test_two_modules_show_buffers_that_are_not_saved(model):
    changed = copy.deepcopy(model)
    changed.model.rotary_emb.inv_freq = changed.model.rotary_emb.inv_freq * 2
    assert failing(changed, model) == ["model.rotary_emb.inv_freq"]


def test_a_value_pairs_with_what_was_saved_of_it(tmp_path):
    value = {"w": torch.ones(3), "step": 7, "tag": "a", "sizes": [1, 2]}
    torch.save(value, tmp_path / "dump.pt")
    assert tolera.compare(value, tmp_path / "dump.pt", strict=True).ok
    assert not tolera.compare({**value, "step": 8}, tmp_path / "dump.pt", strict=True).ok


def test_the_results_of_torch_max_go_by_field():
    assert failing(torch.eye(2).max(0), torch.eye(2).flip(0).max(0)) == ["indices"]


@pytest.mark.parametrize("dtype", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float16"])
def test_narrow_arrays_of_jax_against_a_file(tmp_path, dtype):
    jnp = pytest.importorskip("jax.numpy")
    ones = jnp.ones((4, 8), dtype)
    np.savez(tmp_path / "e.npz", output=np.ones((4, 8), "f4"))
    for holder in (dict, SimpleNamespace):
        assert tolera.compare(holder(output=ones), tmp_path / "e.npz")
        assert not tolera.compare(tmp_path / "e.npz", holder(output=ones * 4))
    write_golden(tmp_path, {"all": [ones, ones[0]]})
    Golden(tmp_path, "case", False).check({"all": [ones, ones[0]]})
    with pytest.raises(AssertionError):
        Golden(tmp_path, "case", False).check({"all": [ones, ones[0] * 4]})


def test_a_conjugate_view_is_saved_by_value(tmp_path):
    write_golden(tmp_path, torch.tensor([1 + 2j]).conj())
    assert tolera.compare(torch.tensor([1 - 2j]), tmp_path / "case.safetensors").ok


def test_dask_arrays_in_an_object_and_against_a_file(tmp_path):
    torch.save({"x": torch.arange(6)}, tmp_path / "x.pt")
    holder = transformers.BatchEncoding({"x": da.arange(6, chunks=2)})
    assert tolera.compare(holder, tmp_path / "x.pt").ok
    assert failing(Holder(da.arange(6, chunks=2)), Holder(da.ones(6, chunks=3))) == ["x"]


class Holder:
    def __init__(self, x):
        self.label = "text"
        self.x = x
