"""All that a port gives back is judged, also as it is deployed."""

import copy
import enum
from collections import OrderedDict
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from replays import Finishing, failures, orthogonal_layers, port_of, randn, recording_of
from torch import nn

import tolera

X = randn(32, 64)
Sign = enum.Enum("Sign", "NEGATIVE POSITIVE")


@dataclass
class Labelled:
    label: int
    score: float


RESULTS = {
    "array": lambda h: h.float().numpy(),
    "list of indices": lambda h: h.argmax(-1).tolist(),
    "nested list": lambda h: h.tolist(),
    "ragged list": lambda h: [h[0, :3].tolist(), h[1].tolist()],
    "float": lambda h: h.abs().max().item() * h[0].max().item() * h[0, 0].sign().item(),
    "many floats": lambda h: {str(number): row.max().item() for number, row in enumerate(h)},
    "int": lambda h: int(h[0].argmax()),
    "bool": lambda h: bool(h[0, 0] > 0),
    "text": lambda h: f"class {int(h[0].argmax())}",
    "set": lambda h: set(h[0].topk(3).indices.tolist()),
    "enum": lambda h: Sign(1 + int(h[0, 0] > 0)),
    "dataclass": lambda h: Labelled(int(h[0].argmax()), h[0].max().item()),
    "object": lambda h: SimpleNamespace(layers=[{"keys": h.float().numpy()}]),
    "beside a tensor": lambda h: (h.abs(), {"first": h[0].tolist()}),
}


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_of_any_type_is_judged(kind, dtype):
    reference = Finishing(RESULTS[kind])
    assert tolera.compare_models(port_of(reference, dtype), reference, (X,)).ok
    report = tolera.compare_models(Finishing(RESULTS[kind], -1.0).to(dtype), reference, (X,))
    assert not report.ok and report.first_jump.startswith("output")


def test_a_result_that_cannot_be_read_is_a_caveat():
    model = Finishing(lambda h: (row for row in h))
    assert "returns a generator" in str(tolera.compare_models(model, model, (X,)).caveats)


WRITES = {
    "buffer": (lambda: torch.zeros(32, 64), lambda h, out: out.copy_(h)),
    "array": (lambda: np.zeros((32, 64), "f4"), lambda h, out: np.copyto(out, h.numpy())),
    "behind PyTorch's back": (lambda: torch.zeros(32, 64), lambda h, out: np.copyto(out.numpy(), h.numpy())),
    "list": (list, lambda h, out: out.append(h)),
    "dict": (dict, lambda h, out: out.update(keys=h)),
    "cache": (lambda: SimpleNamespace(keys=torch.zeros(0, 64)), lambda h, out: setattr(out, "keys", h)),
}


@pytest.mark.parametrize("kind", WRITES)
def test_an_argument_that_is_written_is_judged_and_stays_as_it_was(kind):
    make, write = WRITES[kind]
    out, reference = make(), Finishing(lambda h, out: (write(h, out), None)[1])
    assert tolera.compare_models(port_of(reference), reference, (X,), {"out": out}, strict=True).ok
    for port in (Finishing(reference.finish, 1.1), Finishing(lambda h, out: None)):
        (name,) = failures(tolera.compare_models(port, reference, (X,), {"out": out}))
        assert name.startswith("input:out")
    assert repr(out) == repr(make())


def test_an_input_that_only_the_port_overwrites_fails():
    port, reference = nn.ReLU(inplace=True), nn.ReLU()
    assert "only the port writes to 'input:0'" in str(report := tolera.compare_models(port, reference, (X,)))
    assert not report.ok and tolera.compare_models(port, reference, (X,), skip="input:0").ok


@pytest.mark.parametrize(
    ("dtype", "factor"), [(torch.bfloat16, 1.007), (torch.bfloat16, 0.993), (torch.float16, 1.0009)]
)
def test_a_small_bias_in_every_layer_fails_though_it_passes_in_one(dtype, factor):
    reference = orthogonal_layers(48)
    port = port_of(reference)
    port[5].weight.data *= factor
    assert tolera.compare_models(port_of(port, dtype), reference, (X,)).ok
    for layer in port[6:]:
        layer.weight.data *= factor
    report = tolera.compare_models(port_of(port, dtype), reference, (X,))
    assert not report.ok and report.first_jump == "5" and "their factors multiply to" in str(report)


def test_a_fused_path_that_hooks_switch_off_is_judged():
    class Port(nn.TransformerEncoderLayer):
        def _ff_block(self, x):
            return 0.9 * super()._ff_block(x)

    class Reference(Port):
        def forward(self, x):
            x = self.norm1(x + self._sa_block(x, None, None))
            return self.norm2(x + self._ff_block(x))

    port, reference = (kind(64, 4, 128, batch_first=True).eval() for kind in (Port, Reference))
    reference.load_state_dict(port.state_dict())
    report = tolera.compare_models(port, reference, (X.view(2, 16, 64),))
    assert failures(report) == ["output (as deployed)"] and "with no hooks" in str(report)


def compiled(model, how, factor):
    """By a compiler that multiplies each result by `factor`."""

    def backend(graph, _inputs):
        return lambda *args: [result * factor for result in graph(*args)]

    torch._dynamo.reset()
    model = copy.deepcopy(model)
    if how == "whole":
        model = torch.compile(model, backend=backend, fullgraph=True)
    elif how == "child":
        model[1] = torch.compile(model[1], backend=backend, fullgraph=True)
    else:
        model[1].forward = torch.compile(model[1].forward, backend=backend, fullgraph=True)
    with torch.no_grad():
        model(X)
    return model


@pytest.mark.parametrize("how", ["whole", "child", "forward"])
def test_a_compiled_port_is_replayed_through_its_modules_and_checked_as_compiled(how):
    reference = orthogonal_layers(3)
    assert tolera.compare_models(compiled(reference, how, 1), reference, (X,), strict=True).ok
    assert failures(tolera.compare_models(compiled(reference, how, 1.01), reference, (X,))) == ["output (as deployed)"]
    wrong = port_of(reference)
    wrong[1].weight.data *= 1.01
    assert failures(tolera.compare_models(compiled(wrong, how, 1), reference, (X,))) == ["1"]
    report = tolera.replay(reference, recording_of(compiled(reference, how, 1.01), X), (X,))
    assert [caveat.kind for caveat in report.caveats] == ["compiled"]


def test_running_statistics_that_training_mode_ignores_are_a_caveat():
    model = nn.Sequential(nn.BatchNorm1d(64))
    assert "running statistics of '0' are ignored" in str(tolera.compare_models(model, model, (X,)))
    assert not tolera.compare_models(model.eval(), model, (X,)).caveats


def test_an_error_in_code_between_modules_is_in_or_just_before_the_next():
    reference = nn.Sequential(Finishing(torch.tanh), nn.Linear(64, 64))
    port = port_of(reference)
    port[1].weight.data *= 1.1
    assert "just before" not in str(tolera.compare_models(port, reference, (X,)))
    port[0].factor = 1.1
    report = tolera.compare_models(port, reference, (X,))
    assert "in or just before 0:" in report.hints[0]
    start, hint = str(report).splitlines()[2:4]
    assert start.startswith("start here:")
    assert hint == f"hint: {report.hints[0]}"


class Caching(nn.Module):
    """It keeps its keys for a later call, in a buffer that was never set."""

    def __init__(self, store, registered):
        super().__init__()
        torch.manual_seed(0)
        self.linear, self.store = nn.Linear(64, 64), store
        self.register_buffer("keys", None) if registered else None
        self.keys = torch.from_numpy(np.random.default_rng().choice([np.nan, 1, 1e9], (64, 64))).float()

    def forward(self, x):
        self.store(self, keys := self.linear(x))
        return keys


def store_at(start):
    return lambda module, keys: module.keys[start : start + len(keys)].copy_(keys)


@pytest.mark.parametrize("registered", [True, False])
def test_what_a_model_writes_to_its_own_buffers_is_judged(registered):
    reference, port = Caching(store_at(0), registered), Caching(store_at(0), registered).bfloat16()
    assert tolera.compare_models(port, reference, (X,), strict=True).ok
    with torch.no_grad():
        port(X.bfloat16())
    assert tolera.compare_models(port, reference, (X,), strict=True).ok
    for store in (store_at(1), lambda *_: None):
        assert failures(tolera.compare_models(Caching(store, registered), reference, (X,))) == ["buffer:keys"]

    def only_if_watched(module, keys):
        store_at(0 if module._forward_hooks else 1)(module, keys)

    report = tolera.compare_models(Caching(only_if_watched, registered), reference, (X,))
    assert failures(report) == ["buffer:keys (as deployed)"]
    (caveat,) = tolera.compare_models(Finishing(lambda h: h), reference, (X,)).caveats
    assert (caveat.kind, caveat.tensor) == ("unpaired", "buffer:keys")


def test_the_part_of_an_argument_that_stays_nan_is_no_fault():
    reference = Finishing(lambda h, out: out[:32].copy_(h).sum(-1))
    out = torch.full((40, 64), torch.nan)
    assert tolera.compare_models(port_of(reference), reference, (X, out)).ok
    short = Finishing(lambda h, out: (out[:31].copy_(h[:31]), h.sum(-1))[1])
    assert failures(tolera.compare_models(short, reference, (X, out))) == ["input:1"]


@dataclass(slots=True)
class Ring:
    keys: object = None
    position: int = 0


KEEPERS = {
    "buffer:state.keys": (dict, lambda state, h: state.update(keys=h)),
    "buffer:state.0.0": (list, lambda state, h: state.append((h,))),
    "buffer:state.3.keys": (lambda: {3: Ring()}, lambda state, h: setattr(state[3], "keys", h)),
    "buffer:state.position": (Ring, lambda state, h: setattr(state, "position", state.position + len(h))),
}


@pytest.mark.parametrize("name", KEEPERS)
def test_a_cache_is_judged_wherever_the_model_keeps_it(name):
    make, keep = KEEPERS[name]

    def model(spoil):
        own = Caching(lambda module, h: keep(module.state, spoil(h)), False)
        own.state = make()
        return own

    reference = model(lambda h: h)
    assert tolera.compare_models(model(lambda h: h).bfloat16(), reference, (X,), strict=True).ok
    wrong = model(lambda h: h[1:] if "position" in name else h.flip(0))
    assert failures(tolera.compare_models(wrong, reference, (X,))) == [name]
    assert wrong.state == reference.state == make()


def test_a_counter_that_starts_elsewhere_is_not_judged():
    port, reference = (Caching(lambda module, _: setattr(module, "calls", module.calls + 1), False) for _ in range(2))
    port.calls, reference.calls = 3, 0
    assert tolera.compare_models(port, reference, (X,), strict=True).ok


def test_what_a_model_removes_from_an_argument_is_judged():
    evicting, keeping = Finishing(lambda h, cache: (cache.pop("old"), h)[1]), Finishing(lambda h, cache: h)
    args = X, {"old": torch.ones(3)}
    assert tolera.compare_models(port_of(evicting), evicting, args, strict=True).ok
    for pair in ((evicting, keeping), (keeping, evicting)):
        assert failures(tolera.compare_models(*pair, args)) == ["input:1.old"]


def named(model, *names):
    return nn.Sequential(OrderedDict(zip(names, port_of(model), strict=True)))


def test_a_pass_with_other_names_says_how_little_it_has_checked():
    reference = orthogonal_layers(3)
    port = named(reference, "a", "b", "c")
    headline = "PASS  only 1 of 4 tensors has a partner, so no inner module was checked; the paired tensor agrees"
    for check in (
        partial(tolera.compare_models, port, reference),
        partial(tolera.replay, reference, recording_of(port, X)),
    ):
        with pytest.warns(tolera.WeakPassWarning, match=f'(?s){headline}.*pair="content"') as caught:
            assert str(check((X,))).startswith(headline)
        assert [each.filename for each in caught] == [__file__]
    assert not tolera.compare_models(port, reference, (X,), strict=True)
    with pytest.warns(
        tolera.WeakPassWarning, match="only 2 of 4 tensors have a partner, so most inner modules were not"
    ):
        assert tolera.compare_models(named(reference, "0", "b", "c"), reference, (X,))


@pytest.mark.filterwarnings("error")
def test_the_hint_on_other_names_is_given_where_it_helps():
    reference = orthogonal_layers(3)
    port = named(reference, "0", "1", "c")
    assert 'pair="content"' in str(tolera.compare_models(port, reference, (X,)))
    for options in ({"pair": "content"}, {"rename": "^c$=2"}, {"skip": ["c", "2"]}):
        report = tolera.compare_models(port, reference, (X,), **options)
        assert (report.ok, report.caveats, 'pair="content"' in str(report)) == (True, [], False)


def test_a_failure_after_modules_without_partners_does_not_blame_the_code_between_them():
    reference = orthogonal_layers(3)
    port = named(reference, "a", "b", "c")
    port.a.weight.data *= 1.1
    report = tolera.compare_models(port, reference, (X,))
    assert str(report).startswith("FAIL  only 1 of 4 tensors has a partner")
    assert "the 3 outputs before it have no partner" in report.hints[0]
    assert "between modules" not in str(report)
    assert tolera.compare_models(port, reference, (X,), pair="content").first_jump == "0"
