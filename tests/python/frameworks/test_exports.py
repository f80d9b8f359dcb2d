"""ONNX files against the weights that they were exported from, and against each other."""

import dask.array as da
import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import tolera

SHAPES = {"q_proj": (16, 16), "k_proj": (8, 16), "gate_proj": (24, 16), "up_proj": (24, 16)}


@pytest.fixture
def weights():
    rng = np.random.default_rng(0)
    tensors = {"embed.weight": rng.standard_normal((30, 16), np.float32)}
    for layer in range(3):
        tensors[f"layers.{layer}.norm.weight"] = np.ones(16, np.float32)
        tensors[f"layers.{layer}.up_proj.bias"] = np.zeros(24, np.float32)
        tensors |= {f"layers.{layer}.{to}.weight": rng.standard_normal(own, np.float32) for to, own in SHAPES.items()}
    return tensors


def exported(weights, first=100):
    """As exporters do, it transposes under new names, stores equal norms once, and drops biases of zeros."""
    matrices = [own.T for name, own in weights.items() if name.endswith("proj.weight")] + [weights["embed.weight"].T]
    constants = [np.array([1, -1, 16]), np.array(0.5, np.float32), np.zeros((1, 1, 4, 6), np.float32)]
    tensors = {name: weights[name] for name in ("embed.weight", "layers.0.norm.weight")}
    tensors |= {f"onnx::MatMul_{first + i}": own for i, own in enumerate(matrices)}
    return tensors | {f"val_{first + i}": own for i, own in enumerate(constants)}


def save(path, tensors):
    initialisers = [numpy_helper.from_array(own, name) for name, own in tensors.items()]
    graph = helper.make_graph([helper.make_node("Identity", ["x"], ["y"])], "graph", [], [], initialisers)
    onnx.save(helper.make_model(graph), path)
    return path


def failing(report):
    return {tensor.name for tensor in report.tensors if not tensor.ok}


def test_an_export_passes_with_no_options(weights, tmp_path):
    path = save(tmp_path / "model.onnx", exported(weights))
    assert tolera.compare(path, weights, strict=True)
    assert tolera.compare(weights, path, strict=True)
    lazy = {name: da.from_array(own) for name, own in weights.items()}
    assert tolera.compare(path, lazy).tensors == tolera.compare(path, weights).tensors
    assert not tolera.compare(path, weights, pair="name")


def test_only_what_changes_nothing_may_be_missing_or_added(weights, tmp_path):
    tensors = exported(weights) | {"val_7": np.arange(35, dtype=np.float32).reshape(5, 7)}
    weights["layers.1.up_proj.bias"][3] = 1e-3
    weights["layers.2.norm.weight"][3] = 2
    report = tolera.compare(save(tmp_path / "model.onnx", tensors), weights)
    assert {tensor.partner or tensor.name for tensor in report.tensors if not tensor.ok} == {
        "val_7",
        "layers.1.up_proj.bias",
        "layers.2.norm.weight",
    }


def test_two_exports_may_count_their_names_differently(weights, tmp_path):
    first, second = save(tmp_path / "a.onnx", exported(weights)), exported(weights, first=104)
    assert not tolera.diff(first, save(tmp_path / "b.onnx", second))
    assert tolera.diff(first, tmp_path / "b.onnx", pair="content")
    second["val_105"] = np.array(0.25, np.float32)
    assert not tolera.diff(first, save(tmp_path / "b.onnx", second), pair="content")


def test_weights_that_have_traded_places_fail(weights, tmp_path):
    tensors = exported(weights)
    gate, up = "onnx::MatMul_106", "onnx::MatMul_107"
    tensors[gate], tensors[up] = tensors[up], tensors[gate]
    assert failing(tolera.compare(save(tmp_path / "model.onnx", tensors), weights)) == {gate, up}
