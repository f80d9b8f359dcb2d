"""`compare_models` and `replay` leave the models, the inputs and the random generators as they were."""

import contextlib
import copy
import pickle
import random
from collections import OrderedDict, deque
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

import tolera

X = torch.linspace(-1, 1, 32).reshape(4, 8)
LARGE = 2 << 20  # elements of a weight that is not copied ahead


@dataclass(slots=True)
class Slotted:
    count: int
    later: int


class Stateful(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.linear, self.norm = nn.Linear(8, 8), nn.BatchNorm1d(8)
        self.weight = nn.Parameter(torch.ones(size))
        self.register_buffer("table", torch.tensor([1.0, torch.nan, 0.0]))
        self.register_buffer("positions", torch.arange(4).expand(2, 4), persistent=False)
        self.register_buffer("unset", None)
        self.length, self.plain, self.sparse, self.array = 3, torch.zeros(2), torch.eye(2).to_sparse(), np.zeros(2)
        self.cache = SimpleNamespace(layers=[{"keys": torch.zeros(2)}], slotted=Slotted(0, 0), seen={1})
        del self.cache.slotted.later
        self.recent, self.ordered = deque([1, 2], 2), OrderedDict(a=1, b=2)
        self.generators = torch.Generator(), np.random.default_rng(0), np.random.RandomState(0), random.Random(0)

    def forward(self, x, change):
        result = self.norm(self.linear(x))
        change(self)
        return result


def state_of(value):
    """Plain data, in which equal objects differ if they are not the same."""
    if isinstance(value, torch.Tensor):
        place = (value.stride(), value.data_ptr()) if value.layout is torch.strided else ()
        values = value.detach().to_dense().clone().contiguous().view(-1).view(torch.uint8).numpy().tobytes()
        return id(value), value.dtype, value.shape, place, value.requires_grad, id(value.grad), value._version, values
    if isinstance(value, dict):
        return id(value), [(key, state_of(item)) for key, item in value.items()]
    if isinstance(value, list | tuple | deque):
        return id(value), list(map(state_of, value))
    if isinstance(value, nn.Module | SimpleNamespace):
        return type(value), state_of(vars(value))
    if callable(value):
        return id(value)
    if isinstance(value, Slotted):
        return value.count, hasattr(value, "later")
    return id(value), value.get_state().tolist() if isinstance(value, torch.Generator) else pickle.dumps(value)


def random_state():
    return torch.get_rng_state().tolist(), pickle.dumps(np.random.get_state()), random.getstate()


def draw(model):
    own, new, old, python = model.generators
    return torch.rand(1, generator=own), new.random(), old.normal(), python.random()


WEIGHT_CHANGES = {
    "in place": lambda m: m.weight.mul_(2),
    "through data": lambda m: m.weight.data[5:].clamp_(max=0.5),
    "as out": lambda m: torch.add(m.weight, 1, out=m.weight.data),
    "in a list": lambda m: torch._foreach_add_([m.weight], 1),
    "max_norm": lambda m: nn.functional.embedding(torch.tensor([0]), m.weight.view(2, -1), max_norm=0.1),
    "other data": lambda m: setattr(m.weight, "data", m.weight.data.half()),
    "other parameter": lambda m: setattr(m, "weight", nn.Parameter(torch.ones(1))),
    "autograd": lambda m: (m.weight.requires_grad_(False), setattr(m.weight, "grad", torch.ones_like(m.weight))),
}
CHANGES = WEIGHT_CHANGES | {
    "buffer and attribute": lambda m: (m.register_buffer("table", torch.ones(9), False), setattr(m, "length", 9)),
    "new and deleted": lambda m: (setattr(m, "unset", X), setattr(m, "new", nn.ReLU()), delattr(m, "length")),
    "buffers in place": lambda m: (m.table[2:].neg_(), m.positions[0].add_(1)),
    "resized": lambda m: (m.table.resize_(100).zero_(), m.plain.unsqueeze_(0)),
    "freed": lambda m: m.table.untyped_storage().resize_(0),
    "plain tensors": lambda m: (m.plain.add_(1), m.sparse.mul_(2), m.array.fill(1), m.weight.detach().numpy().fill(3)),
    "caches": lambda m: (m.cache.layers[0]["keys"].add_(1), m.cache.layers.append({}), m.cache.seen.add(2)),
    "slots": lambda m: (setattr(m.cache.slotted, "count", 1), setattr(m.cache.slotted, "later", 1)),
    "orders": lambda m: (m.recent.append(3), m.ordered.move_to_end("a")),
    "mode and dtype": lambda m: m.eval().double(),
    "hooks": lambda m: m.linear.register_forward_pre_hook(lambda *_: None),
    "own generators": draw,
    "global generators": lambda _: (torch.rand(1), np.random.normal(), random.random()),
}


@pytest.mark.parametrize("raises", [None, 0, 1])
@pytest.mark.parametrize(("name", "size"), [*((n, 8) for n in CHANGES), *((n, LARGE) for n in WEIGHT_CHANGES)])
def test_what_a_run_changes_is_undone(name, size, raises):
    models = [Stateful(size)]
    models.append(copy.deepcopy(models[0]))
    changed = []

    def change(model):
        before = state_of(model), random_state()
        CHANGES[name](model)
        changed.append(name == "freed" or (state_of(model), random_state()) != before)
        if raises is not None and model is models[raises]:
            raise KeyboardInterrupt

    before = state_of(models), random_state()
    with contextlib.nullcontext() if raises is None else pytest.raises(KeyboardInterrupt):
        assert tolera.compare_models(*models, (X, change))
    assert changed and all(changed)
    after = state_of(models), random_state()
    if name in ("resized", "freed"):  # which moves the memory
        assert all(model.table.nan_to_num(7).tolist() == [1, 7, 0] and model.plain.shape == (2,) for model in models)
    else:
        assert after == before


def test_each_run_of_a_replay_starts_from_the_same_state():
    class Counting(nn.Linear):
        calls = 0

        def forward(self, x):
            self.calls += 1
            return super().forward(x) * self.calls + 0 * torch.rand(1)

    model = Counting(8, 8)
    recording, before = {"node": copy.deepcopy(model)(X)}, random_state()
    assert tolera.replay(model, recording, (X,), pair="content")
    assert "calls" not in vars(model) and random_state() == before


def test_inputs_of_any_type_stay_and_both_models_get_the_same():
    class Writing(nn.Module):
        def forward(self, x, array, cache, generator, helper, data):
            x += torch.rand(8, generator=generator) + array.sum() + len(cache.layers) + data[0]
            array += 1
            data[0] += 1
            cache.layers[0].add_(1)
            cache.layers.append(x)
            return helper(x)

    cache = SimpleNamespace(layers=[torch.zeros(2)])
    args = X.clone(), np.zeros(2), cache, torch.Generator(), nn.BatchNorm1d(8), bytearray(1)
    before = state_of(args)
    assert tolera.compare_models(Writing(), Writing(), args, exact=True)
    assert state_of(args) == before


def test_a_backward_pass_can_still_follow():
    model = nn.Sequential(nn.Embedding(4, 8, max_norm=0.5), nn.BatchNorm1d(8))
    loss = model(torch.tensor([0, 1])).sum() + model[0].weight.square().sum()
    expected = 2 * model[0].weight.detach()[2:]
    assert tolera.compare_models(model, model, (torch.tensor([2, 3]),))
    loss.backward()
    assert model[0].weight.grad[2:].equal(expected)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["inference", "quantised", "meta", "mapped"])
def test_weights_of_other_kinds(kind, tmp_path):
    with torch.inference_mode(kind == "inference"):
        model = nn.Sequential(nn.Linear(8, 8), nn.BatchNorm1d(8))
        if kind == "quantised":
            model.codes = torch.quantize_per_tensor(X, 0.1, 0, torch.qint8)
        elif kind == "meta":
            model.offloaded = nn.Parameter(torch.empty(3, device="meta"))
        elif kind == "mapped":
            torch.save(model.state_dict(), tmp_path / "model.pt")
            model.load_state_dict(torch.load(tmp_path / "model.pt", mmap=True), assign=True)
        assert tolera.compare_models(model, model, (X,))
    assert not model[1].running_mean.any()
    assert tolera.compare_models(model.eval(), model, (X,))


def test_a_lazy_module_stays_lazy():
    model = nn.LazyLinear(3)
    assert not tolera.compare_models(model, nn.Linear(8, 3), (X,))
    assert model.has_uninitialized_params() and model(torch.ones(5)).shape == (3,)


def test_large_weights_are_not_copied_and_a_compiled_port_runs_compiled():
    runs = []

    def backend(graph, _inputs):
        return lambda *args: runs.append(1) or graph(*args)

    reference = nn.Linear(8, LARGE // 8)
    port = copy.deepcopy(reference)
    port.forward = torch.compile(port.forward, backend=backend, fullgraph=True)
    with torch.profiler.profile(profile_memory=True) as profile:
        assert tolera.compare_models(port, reference, (X[:1],))
    assert runs and 0 < max(event.cpu_memory_usage for event in profile.events()) < reference.weight.nbytes


def test_record_keeps_what_the_block_does_and_adds_nothing():
    recorded = nn.Sequential(nn.BatchNorm1d(8), nn.Dropout())
    plain, states = copy.deepcopy(recorded), []
    for model, block in ((recorded, tolera.record(recorded)), (plain, contextlib.nullcontext())):
        torch.manual_seed(0)
        with block:
            states.append((model(X).tolist(), model[0].running_mean.tolist(), random_state()))
        states.append(model[0].running_mean.tolist())
    assert states[:2] == states[2:]


@pytest.mark.filterwarnings("ignore")
def test_a_model_that_is_compiled_whole_is_still_recorded():
    model = torch.compile(nn.Sequential(nn.Tanh()), backend="eager")
    with tolera.record(model) as recording:
        model(X)
    assert recording.is_complete and recording["output"].equal(X.tanh())
