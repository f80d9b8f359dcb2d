"""Recordings of ONNX graphs, and replay by content."""

import copy
import json
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest
import torch
from onnx import TensorProto
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
from torch import nn

import tolera

X = torch.randn(32, 64, generator=torch.Generator().manual_seed(0))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(1)


def graph_file(nodes, outputs, weights=(), kind=TensorProto.FLOAT, path="m.onnx", **options):
    weights = [onnx.numpy_helper.from_array(np.asarray(value), name) for name, value in dict(weights).items()]
    outputs = [onnx.ValueInfoProto(name=name) for name in outputs]
    graph = make_graph(nodes, "graph", [make_tensor_value_info("x", kind, None)], outputs, weights)
    onnx.save(make_model(graph, ir_version=10, opset_imports=[make_opsetid("", 21)]), path, **options)
    return path


def failures(report):
    return [tensor.name for tensor in report.tensors if not tensor.ok]


@pytest.mark.parametrize("path", [None, "run"])
@pytest.mark.parametrize(
    ("kind", "dtype", "recorded_as"),
    [
        (TensorProto.BFLOAT16, ml_dtypes.bfloat16, "bfloat16"),
        (TensorProto.FLOAT8E4M3FN, ml_dtypes.float8_e4m3fn, "float8_e4m3fn"),
        (TensorProto.FLOAT8E5M2, ml_dtypes.float8_e5m2, "float8_e5m2"),
        (TensorProto.INT4, ml_dtypes.int4, "int8"),
        (TensorProto.UINT4, ml_dtypes.uint4, "uint8"),
    ],
)
def test_narrow_types_go_in_and_come_out(kind, dtype, recorded_as, path):
    values = np.array([[1, 7, 0], [3, 2, 6], [4, 5, 1]]) * (1 if kind == TensorProto.UINT4 else np.array([1, -1, 1]))
    if kind == TensorProto.BFLOAT16:
        nodes = [make_node("Cast", ["x"], ["wide"], to=1), make_node("Cast", ["wide"], ["narrow"], to=kind)]
    else:
        nodes = [make_node("DequantizeLinear", ["x", "one"], ["wide"])]
        nodes += [make_node("QuantizeLinear", ["wide", "one", "zero"], ["narrow"])]
    file = graph_file(nodes, ["narrow"], {"one": np.float32(1), "zero": np.zeros((), dtype)}, kind)
    recording = tolera.record_onnx(file, {"x": values.astype(dtype).T}, path)
    assert recording["narrow"].dtype.name == recorded_as
    assert recording["wide"].tolist() == recording["narrow"].astype("f4").tolist() == values.T.tolist()


def test_a_feed_of_pytorch_in_bf16():
    file = graph_file([make_node("Cast", ["x"], ["y"], to=1)], ["y"], kind=TensorProto.BFLOAT16)
    assert tolera.record_onnx(file, {"x": X.bfloat16()})["y"].tolist() == X.bfloat16().tolist()


def test_outputs_that_are_sequences_inputs_or_text():
    nodes = [make_node("SplitToSequence", ["x"], ["rows"]), make_node("Cast", ["x"], ["text"], to=TensorProto.STRING)]
    with pytest.warns(UserWarning, match="'text'"):
        recording = tolera.record_onnx(graph_file(nodes, ["x", "text", "rows"]), {"x": X[:2]})
    assert recording.graph_outputs == ["x", "rows", "rows.1"]
    assert recording["rows.1"].tolist() == X[1:2].tolist() and recording["x"].tolist() == X[:2].tolist()


def test_external_data_in_a_hub_cache_and_nowhere_else():
    from onnxruntime.capi.onnxruntime_pybind11_state import Fail

    snapshot, blobs, weight = Path("snapshots/main"), Path("blobs"), np.eye(64, dtype="f4") * 2
    for folder in (snapshot, blobs, Path("elsewhere")):
        folder.mkdir(parents=True)
    external = {"save_as_external_data": True, "location": "m.data", "path": str(snapshot / "m.onnx")}
    file = graph_file([make_node("MatMul", ["x", "w"], ["y"])], ["y"], {"w": weight}, **external)
    for name, blob in (("m.onnx", "aa"), ("m.data", "bb")):
        (snapshot / name).rename(blobs / blob)
        (snapshot / name).symlink_to(f"../../blobs/{blob}")
    assert tolera.record_onnx(file, {"x": X})["y"].tolist() == (2 * X).tolist()

    (blobs / "bb").rename("elsewhere/bb")
    (blobs / "bb").symlink_to("../elsewhere/bb")
    with pytest.raises(Fail, match=r"m\.data"):
        tolera.record_onnx(file, {"x": X})


class Heads(nn.Module):
    def __init__(self, finish=lambda boxes, scores: (boxes, scores)):
        super().__init__()
        self.boxes, self.scores, self.finish = nn.Linear(64, 32, bias=False), nn.Linear(64, 32, bias=False), finish

    def forward(self, x):
        return self.finish(self.boxes(x), self.scores(x))

    def recording(self, outputs, path=None):
        nodes = [make_node("MatMul", ["x", "u"], ["first"]), make_node("Sigmoid", ["first"], ["stray"])]
        nodes += [make_node("MatMul", ["x", "v"], ["second"])]
        weights = {"u": self.boxes.weight.detach().T, "v": self.scores.weight.detach().T}
        return tolera.record_onnx(graph_file(nodes, outputs, weights), {"x": X}, path)


@pytest.mark.parametrize("path", [None, "run"])
@pytest.mark.parametrize(
    ("outputs", "failing"),
    [
        (["first", "second"], []),
        (["stray", "second"], ["output"]),
        (["second", "first"], ["output", "output.1"]),
        (["first", "stray", "second"], ["stray"]),
    ],
)
def test_every_declared_output_counts(outputs, failing, path):
    net = Heads()
    recording = net.recording(outputs, path)
    assert failures(tolera.replay(net, path or recording, (X,))) == failing


def test_outputs_with_the_keys_of_the_result_may_have_any_order():
    net = Heads(lambda boxes, scores: {"first": boxes, "second": scores})
    assert tolera.replay(net, net.recording(["second", "first"]), (X,), strict=True)


def test_a_recording_that_does_not_name_its_outputs_still_opens():
    net, index = Heads(), Path("run/tolera-recording.json")
    net.recording(["first", "second"], "run")
    index.write_text(json.dumps({k: v for k, v in json.loads(index.read_text()).items() if k != "graph_outputs"}))
    assert tolera.replay(net, "run", (X,), pair="content", strict=True)


@pytest.mark.filterwarnings("ignore")
def test_the_default_exporter_names_a_value_like_another_module():
    net = nn.Sequential()
    for name, module in {"first": nn.LayerNorm(64), "fc": nn.Linear(64, 64), "layer_norm": nn.LayerNorm(64)}.items():
        net.add_module(name, module)
    torch.onnx.export(net.eval(), (X,), "m.onnx", verbose=False)
    recording = tolera.record_onnx("m.onnx", {"input": X})
    assert tolera.compare(recording["layer_norm"], net.first(X))
    assert tolera.replay(net, recording, (X,), pair="content", strict=True)
    net.fc.bias.data += 0.1 * X[0]
    assert failures(tolera.replay(net, recording, (X,))) == ["fc"]


class Gated(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.gate, self.act = nn.LayerNorm(64), nn.Linear(64, 96), nn.SiLU()
        self.up, self.down = nn.Linear(64, 96), nn.Linear(96, 64)

    def forward(self, x):
        h = self.norm(x)
        return x + self.down(self.act(self.gate(h)) * self.up(h))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("fault", [lambda weight: weight.flip(0), lambda weight: weight * 1.3], ids=["flip", "scale"])
@pytest.mark.parametrize("faulty", ["0.gate", "1.gate", "1.up", "1.down", "2.up", "2.down"])
def test_by_content_a_module_that_the_port_lacks_is_not_blamed_for_its_neighbour(faulty, fault, dtype):
    reference = nn.Sequential(Gated(), Gated(), Gated())
    port = copy.deepcopy(reference).to(dtype)
    weight = port.get_submodule(faulty).weight
    weight.data = fault(weight.data)
    with tolera.record(port) as recording:
        port(X.to(dtype))
    nameless = {f"n{turn}": recording[name] for turn, name in enumerate(recording) if not name.endswith("act")}
    assert tolera.replay(reference, nameless, (X,), pair="content").first_jump == faulty
