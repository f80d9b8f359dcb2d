import json
import os
import signal
import subprocess
import sys
import weakref
from dataclasses import dataclass

import numpy as np
import onnx
import pytest
import torch
from onnx.helper import make_graph, make_model, make_node, make_opsetid, make_tensor_value_info
from torch import nn

import tolera

X = torch.tensor([[-1.0, 2.0], [3.0, -4.0]])


class Calling(nn.Module):
    def __init__(self, function, **children):
        super().__init__()
        self.function = function
        for name, child in children.items():
            self.add_module(name, child)

    def forward(self, *args):
        return self.function(self, *args)


@dataclass
class Pair:
    low: torch.Tensor
    high: torch.Tensor


def hooks_of(model):
    return [hook for module in model.modules() for hook in module._forward_hooks]


@pytest.fixture(params=["memory", "folder"])
def path(request, tmp_path):
    return tmp_path / "a" / "recording" if request.param == "folder" else None


def test_names_order_and_values(path):
    model = Calling(
        lambda self, x: self.z(self.z(self.many(self.relu(self.z(x)))[1]).float()),
        many=Calling(lambda _, x: (None, x + 1, {"key": x.long()}, Pair(x.bfloat16(), x.sum()), "text")),
        relu=nn.ReLU(inplace=True),
        z=Calling(lambda _, x: 2 * x),
    )
    with tolera.record(model, path) as recording:
        model(X)
    positive = (2 * X).clamp(min=0)
    expected = {
        "z": 2 * X,
        "relu": positive,
        "many": positive + 1,
        "many.2.key": positive.long(),
        "many.3.low": positive.bfloat16(),
        "many.3.high": positive.sum(),
        "z#2": 2 * positive + 2,
        "z#3": 4 * positive + 4,
        "output": 4 * positive + 4,
    }
    assert list(recording) == list(expected)
    torch.testing.assert_close(dict(recording), expected, rtol=0, atol=0)
    report = tolera.compare(recording, expected, exact=True, strict=True)
    assert report.ok and [tensor.name for tensor in report.tensors] == list(expected)
    assert recording.is_complete and not hooks_of(model)


def test_no_output_takes_the_name_of_a_module():
    model = Calling(lambda self, x: self.output(x), output=nn.Sequential(nn.Identity(), Calling(lambda _, x: (x, -x))))
    with tolera.record(model) as recording:
        model(X)
    assert list(recording) == ["output.0", "output.1", "output.1.1", "output", "output:1", "(output)", "(output).1"]


def test_gradients_flow_as_without_it():
    model = nn.Linear(2, 1, bias=False)
    with tolera.record(model) as recording:
        model(X).sum().backward()
    assert model.weight.grad.tolist() == [[2, -2]] and not recording["output"].requires_grad


def test_an_error_leaves_no_hook_and_what_ran_before_it(path):
    model = nn.Sequential(nn.ReLU(), nn.Tanh(), nn.Linear(3, 3))
    with pytest.raises(RuntimeError, match="shapes"), tolera.record(model, path) as recording:
        model(X)
    assert list(recording) == ["0", "1"] and not recording.is_complete and not hooks_of(model)
    assert tolera.replay(model[:2], recording, (X,)).caveats[0].kind == "incomplete"


def test_a_folder_keeps_at_most_a_shard_in_memory(tmp_path, monkeypatch):
    copies = []
    to = torch.Tensor.to

    def watched(tensor, *args, **kwargs):
        copy = to(tensor, *args, **kwargs)
        copies.append(weakref.ref(copy))
        return copy

    monkeypatch.setattr(torch.Tensor, "to", watched)
    model, eight_mib, held = nn.Identity(), torch.zeros(2 << 20), []
    with tolera.record(model, tmp_path):
        for _ in range(16):
            model(eight_mib)
            held.append(sum(copy() is not None for copy in copies))
    assert len(copies) == 16 and 0 < max(held) < 4


def test_a_killed_process_leaves_an_incomplete_recording(tmp_path):
    code = """if True:
        import os, signal, sys, torch, tolera
        model = torch.nn.Sequential(*[torch.nn.Tanh() for _ in range(12)])
        model[10].register_forward_pre_hook(lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        with tolera.record(model, sys.argv[1]):
            model(torch.ones(3))"""
    assert subprocess.run([sys.executable, "-c", code, tmp_path], check=False).returncode == -signal.SIGKILL
    report = tolera.diff(tmp_path, tmp_path)
    assert len(report.tensors) >= 5
    assert [tensor.name for tensor in report.tensors] == list(map(str, range(len(report.tensors))))
    assert {caveat.kind for caveat in report.caveats} == {"incomplete"}


def record_tanh(path, calls):
    model = nn.Tanh()
    with tolera.record(model, path):
        for _ in range(calls):
            model(X)


def test_only_a_recording_is_replaced(tmp_path):
    record_tanh(tmp_path, 9)
    (tmp_path / "notes.md").write_text("mine")
    record_tanh(os.fsencode(tmp_path), 1)
    assert sorted(os.listdir(tmp_path)) == ["notes.md", "shard-00000.safetensors", "tolera-recording.json"]

    for index in ("{}", "[", json.dumps({"format": "tolera recording", "version": 2}), None):
        (tmp_path / "tolera-recording.json").unlink()
        if index:
            (tmp_path / "tolera-recording.json").write_text(index)
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        for target in (tmp_path, tmp_path / "notes.md"):
            with pytest.raises(FileExistsError):
                record_tanh(target, 1)
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_every_node_of_an_onnx_model_with_its_weights_apart(tmp_path, path):
    weight = np.arange(600, dtype=np.float32).reshape(2, 300)
    graph = make_graph(
        [make_node("MatMul", ["x", "w"], ["z"]), make_node("Relu", ["z"], ["y"]), make_node("Shape", ["y"], ["size"])],
        "graph",
        [make_tensor_value_info("x", onnx.TensorProto.FLOAT, [2, 2])],
        [make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)],
        [onnx.numpy_helper.from_array(weight, "w")],
    )
    model = make_model(graph, opset_imports=[make_opsetid("", 17)], ir_version=8)
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="weights")
    recording = tolera.record_onnx(tmp_path / "m.onnx", {"x": X}, path)
    assert list(recording) == ["z", "y", "size"] and recording.is_complete
    np.testing.assert_array_equal(recording["z"], X.numpy() @ weight, strict=True)
    assert recording["size"].tolist() == [2, 300]


def test_importing_tolera_imports_no_framework():
    code = "import sys, tolera; sys.exit(str({'torch', 'onnx', 'onnxruntime', 'pytest'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == "set()\n"
