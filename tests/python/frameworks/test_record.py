import contextlib
import copy
import json
import os
import shutil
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
    return [hook for module in model.modules() for hook in module._forward_hooks | module._forward_pre_hooks]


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
    whole = dict(recording)
    assert tolera.compare(whole, whole) and tolera.replay(model[:2], whole, (X,), skip="output")
    reports = [
        tolera.replay(model[:2], recording, (X,), skip="output"),
        tolera.compare(recording, whole),
        tolera.compare(whole, recording, noise=True),
        tolera.compare(recording, whole, baseline=whole),
        tolera.compare(recording, recording, exact=True),
        tolera.compare({"run": recording}, {"run": whole}),
    ]
    assert all(not report.ok and "incomplete" in str(report).splitlines()[0] for report in reports)
    with pytest.raises(AssertionError, match="incomplete"):
        tolera.assert_close(recording, whole)


def test_an_error_that_the_block_catches_leaves_it_incomplete(path):
    model = nn.Sequential(nn.ReLU(), nn.Linear(3, 3))
    with tolera.record(model, path) as recording, contextlib.suppress(RuntimeError):
        model(X)
    assert not recording.is_complete and not tolera.compare(recording, recording)


def test_a_copy_that_is_made_in_the_block_records_nothing_after_it():
    model = nn.Tanh()
    with tolera.record(model) as recording:
        twin = copy.deepcopy(model)
        model(X)
    twin(X)
    assert list(recording) == ["output"]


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
    assert {caveat.kind for caveat in report.caveats} == {"incomplete"} and not report.ok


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


def files_under(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_without_a_tensor_leaves_the_last_recording(tmp_path):
    record_tanh(tmp_path, 3)
    before, model = files_under(tmp_path), nn.Identity()
    with pytest.raises(KeyboardInterrupt), tolera.record(model, tmp_path) as interrupted:
        raise KeyboardInterrupt
    with pytest.raises(TypeError, match="c128"), tolera.record(model, tmp_path):
        model(X.to(torch.complex128))
    with pytest.warns(UserWarning, match="still holds the earlier") as warned, tolera.record(model, tmp_path) as empty:
        pass
    assert files_under(tmp_path) == before and warned[0].filename == __file__
    for recording in (interrupted, empty):
        with pytest.raises(OSError, match="no tensor"):
            tolera.compare(recording, tmp_path)


@pytest.mark.parametrize("has_links", [True, False])
def test_a_crashed_run_neither_loses_the_last_recording_nor_passes_for_it(tmp_path, monkeypatch, has_links):
    def refuse(*_):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    record_tanh(tmp_path, 3)
    before, model = files_under(tmp_path), nn.Sequential(nn.ReLU(), nn.Linear(3, 3))
    for _ in range(2):
        with pytest.raises(RuntimeError), tolera.record(model, tmp_path):
            model(X)
        report = tolera.diff(tmp_path, tmp_path)
        assert not report.ok and [tensor.name for tensor in report.tensors] == ["0"]
        assert files_under(tmp_path / "last-complete-recording") == before
    record_tanh(tmp_path, 1)
    assert sorted(os.listdir(tmp_path)) == ["shard-00000.safetensors", "tolera-recording.json"]


def test_a_whole_recording_is_left_wherever_a_run_stops(tmp_path, monkeypatch):
    """The folder is copied before each change to it, as a kill at that moment would leave it."""
    model, run, states = nn.Identity(), tmp_path / "run", []

    def record_all(folder, value):
        with tolera.record(model, folder):
            for _ in range(3):
                model(torch.full((2,), value))

    def after_a_copy(change):
        def changed(*args, **kwargs):
            states.append(shutil.copytree(run, tmp_path / str(len(states))))
            return change(*args, **kwargs)

        return changed

    record_all(run, 1.0)
    with monkeypatch.context() as patch:
        for module, name in ((os, "link"), (os, "unlink"), (os, "rmdir"), (tolera._core, "replace_file")):
            patch.setattr(module, name, after_a_copy(getattr(module, name)))
        record_all(run, 2.0)
    assert len(states) > 10
    for state in states:
        is_complete = json.loads((state / "tolera-recording.json").read_text())["state"] == "complete"
        whole = state if is_complete else state / "last-complete-recording"
        runs = [dict.fromkeys(["output", "output#2", "output#3"], torch.full((2,), value)) for value in (1.0, 2.0)]
        assert any(tolera.compare(whole, tensors, exact=True) for tensors in runs)
        record_all(state, 3.0)
        assert not (state / "last-complete-recording").exists()


@pytest.mark.parametrize("was_read", [False, True])
def test_a_recording_never_reads_its_successor(tmp_path, was_read):
    model = nn.Identity()
    with tolera.record(model, tmp_path) as first:
        model(X)
    if was_read:
        assert first["output"].equal(X)
    with tolera.record(model, tmp_path) as second:
        model(-X)
    for read in (
        lambda: first["output"],
        lambda: tolera.compare(first, second),
        lambda: tolera.compare({"run": first}, {"run": second}),
        lambda: tolera.compare(second, second, baseline=first),
        lambda: tolera.diff(first, second),
        lambda: tolera.replay(model, first, (-X,)),
    ):
        with pytest.raises(OSError, match=r"replaced|changed"):
            read()


def test_a_run_does_not_write_into_its_successor(tmp_path):
    model = nn.Identity()
    with pytest.raises(OSError, match="replaced"), tolera.record(model, tmp_path):
        record_tanh(tmp_path, 1)
        model(X)
    assert tolera.compare(tmp_path, {"output": X.tanh()}, exact=True)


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
