"""Pickled objects and PyTorch's other containers, as their real writers save them."""

import argparse
import collections
import dataclasses
import io
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import torch
import torch.distributed.checkpoint as dcp
from files import assert_holds, failing, refusal, report, run
from transformers.modeling_outputs import CausalLMOutput

Pair = collections.namedtuple("Pair", "first second")


@dataclasses.dataclass(slots=True)
class Slotted:
    values: torch.Tensor


class Table(dict):
    pass


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3))
        self.tied = self.layers[0]
        self.view = torch.nn.Parameter(torch.randn(4, 3)[1:].T)
        self.register_buffer("steps", torch.arange(3))

    def forward(self, x):
        return self.layers(x) @ self.view + self.steps + self.tied(x)


def saved(path, value, **options):
    torch.save(value, path, **options)
    return path


def caveats(actual, expected):
    return [caveat["text"] for caveat in report(actual, expected)["caveats"]]


@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("protocol", [1, 2, 5])
def test_objects_are_named_by_attribute(tmp_path, protocol, zipped):
    model = Model()
    a, b = torch.randn(2), torch.randn(3)
    value = {
        "model": model,
        "pair": Pair(a, b),
        "options": argparse.Namespace(mean=a, large=2**70),
        "table": Table(k=b),
    }
    expected = {f"model.{name}": tensor for name, tensor in model.state_dict().items()}
    expected |= {"pair.0": a, "pair.1": b, "options.mean": a, "table.k": b}
    if protocol > 1:
        value |= {"slotted": Slotted(a), "output": CausalLMOutput(logits=a, hidden_states=(b,))}
        expected |= {"slotted.values": a, "output.logits": a, "output.hidden_states.0": b}
    path = saved(tmp_path / "a.pt", value, pickle_protocol=protocol, _use_new_zipfile_serialization=zipped)
    assert_holds(path, expected)


def test_what_a_state_dict_lacks_is_compared_only_between_modules(tmp_path):
    model = Model()
    model.register_buffer("cache", torch.ones(2), persistent=False)
    model.plain = torch.ones(2)
    whole = saved(tmp_path / "whole.pt", model)
    result = run("diff", whole, saved(tmp_path / "state.pt", model.state_dict()), "--strict")
    assert result.returncode == 0
    assert "'cache', 'plain'" in result.stdout

    model.cache += 1
    model.layers[1].eps = 0.5
    changed = saved(tmp_path / "changed.pt", model)
    assert failing(changed, whole) == ["cache"]
    assert report(changed, whole)["settings"] == [{"name": "layers.1.eps", "actual": 0.5, "expected": 1e-5}]


def test_the_name_of_an_object_skips_all_in_it(tmp_path):
    first, second = (
        saved(tmp_path / f"{n}.pt", {"w": torch.ones(1), "metric": argparse.Namespace(total=torch.tensor(n))})
        for n in (1, 2)
    )
    assert failing(first, second) == ["metric.total"]
    assert failing(first, second, "--skip", "metric") == []


def test_a_web_of_objects_ends_and_says_which_is_which(tmp_path):
    nodes = [argparse.Namespace(value=torch.tensor(n)) for n in range(20)]
    for node in nodes:
        node.others = list(nodes)
    first = saved(tmp_path / "first.pt", {"all": nodes, "chosen": nodes[3]})
    second = saved(tmp_path / "second.pt", {"all": nodes, "chosen": nodes[4]})
    assert len(report(first, second)["tensors"]) == len(nodes)
    assert report(first, first)["ok"]
    assert [setting["name"] for setting in report(first, second)["settings"]] == ["chosen"]


def test_a_whole_optimizer_is_read(tmp_path):
    weight = torch.nn.Parameter(torch.ones(2))
    weight.grad = torch.ones(2)
    optimizer = torch.optim.SGD([weight], momentum=0.9)
    optimizer.step()
    momentum = optimizer.state[weight]["momentum_buffer"]
    expected = {"state.#0.key": weight, "state.#0.momentum_buffer": momentum, "param_groups.0.params.0": weight}
    assert_holds(saved(tmp_path / "a.pt", optimizer), expected)


@pytest.mark.parametrize("protocol", [1, 2, 3, 4, 5])
def test_plain_pickles(tmp_path, protocol):
    rng = np.random.default_rng(0)
    arrays = {"small": rng.normal(size=3), "large": rng.normal(size=(300, 400)).T, "torch": torch.randn(90, 100)[1:]}
    path = tmp_path / "model.pdparams"
    path.write_bytes(pickle.dumps(arrays | {"text": "é" * 20_000}, protocol))
    assert_holds(path, arrays)


def test_a_pickle_that_is_cut_or_has_another_after_it_is_refused(tmp_path):
    whole = pickle.dumps({"w": np.ones(10_000)})
    path = tmp_path / "a.pkl"
    path.write_bytes(whole[:-100])
    assert "truncated" in refusal(path)
    path.write_bytes(whole * 2)
    assert "more than once" in refusal(path)


def test_numpy_saves_of_dicts(tmp_path):
    small, large = np.arange(3.0), np.arange(30_000)
    np.save(tmp_path / "a.npy", {"w": small, "list": [large], "step": 3})
    assert_holds(tmp_path / "a.npy", {"w": small, "list.0": large})
    for save in np.savez, np.savez_compressed:
        save(tmp_path / "a.npz", first=small, nested={"w": large})
        assert_holds(tmp_path / "a.npz", {"first": small, "nested.w": large})


def test_packed_fp4(tmp_path):
    packed = torch.tensor([[0x21, 0xF7], [0x90, 0x53]], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    assert_holds(saved(tmp_path / "a.pt", {"w": packed}), {"w": [[0.5, 1, 6, -6], [0, -0.5, 1.5, 3]]})
    assert "contiguous()" in refusal(saved(tmp_path / "a.pt", {"w": packed.T}))


def test_torchscript_has_the_names_of_the_state_dict(tmp_path):
    model = Model().eval()
    torch.jit._script.script(model).save(tmp_path / "script.pt")
    assert_holds(tmp_path / "script.pt", model.state_dict())
    assert caveats(tmp_path / "script.pt", saved(tmp_path / "state.pt", model.state_dict())) == []


def test_exported_programs(tmp_path):
    model = Model().eval()
    torch.export.save(torch.export.export(model, (torch.ones(2, 2),)), tmp_path / "model.pt2")
    assert_holds(tmp_path / "model.pt2", model.state_dict())


@pytest.mark.parametrize(
    "names",
    [
        ["m/data/weights/model.pt", "m/data/constants/model.pt", "m/archive_format", "m/models/model.json"],
        ["serialized_state_dict.pt", "serialized_constants.pt"],
    ],
)
def test_programs_exported_by_earlier_versions(tmp_path, names):
    state = Model().state_dict()
    with zipfile.ZipFile(tmp_path / "old.pt2", "w") as archive:
        for name in names:
            content = io.BytesIO()
            torch.save(state if name == names[0] else {"constant": torch.ones(1)}, content)
            archive.writestr(name, content.getvalue())
    assert_holds(tmp_path / "old.pt2", state)


RANK = """
import glob, os, sys, time, torch, torch.distributed.checkpoint as dcp
from torch.distributed.tensor import Replicate, Shard, distribute_tensor, init_device_mesh
rank, folder = int(sys.argv[1]), sys.argv[2]
torch.distributed.init_process_group("gloo", init_method=f"file://{folder}/meeting", rank=rank, world_size=3)
mesh = init_device_mesh("cpu", (3,))
placements = {"rows": Shard(0), "columns": Shard(1), "few": Shard(0), "whole": Replicate()}
state = {name: distribute_tensor(w, mesh, [placements[name]]) for name, w in torch.load(f"{folder}/state.pt").items()}
dcp.save({"model": state, "step": 3}, checkpoint_id=f"{folder}/checkpoint")
# Gloo now and then aborts while it shuts down, so each rank waits until all have saved, and then just leaves.
open(f"{folder}/saved{rank}", "w").close()
deadline = time.monotonic() + 100
while len(glob.glob(f"{folder}/saved*")) < 3 and time.monotonic() < deadline:
    time.sleep(0.05)
os._exit(0)
"""


def test_a_distributed_checkpoint_of_several_ranks(tmp_path):
    shapes = {"rows": (700, 500), "columns": (5, 7, 2), "few": (2,), "whole": ()}
    state = {name: torch.randn(shape) for name, shape in shapes.items()}
    saved(tmp_path / "state.pt", state)
    ranks = [subprocess.Popen([sys.executable, "-c", RANK, str(rank), tmp_path]) for rank in range(3)]
    assert [rank.wait(timeout=200) for rank in ranks] == [0, 0, 0]
    folder = tmp_path / "checkpoint"
    assert_holds(folder, {f"model.{name}": tensor for name, tensor in state.items()})

    part = folder / "__1_0.distcp"
    assert "give the folder" in refusal(part)
    part.write_bytes(part.read_bytes()[:-10])
    assert "truncated" in refusal(folder)
    part.unlink()
    assert "__1_0.distcp is missing" in refusal(folder)


@pytest.mark.parametrize(("size", "cause"), [((5,), "lie in no chunk"), ((3,), "outside its shape")])
def test_chunks_must_fill_their_tensor(tmp_path, size, cause):
    dcp.save({"w": torch.ones(4)}, checkpoint_id=tmp_path, no_dist=True)
    index = pickle.loads((tmp_path / ".metadata").read_bytes())
    index.state_dict_metadata["w"].size = torch.Size(size)
    (tmp_path / ".metadata").write_bytes(pickle.dumps(index))
    assert cause in refusal(tmp_path)
