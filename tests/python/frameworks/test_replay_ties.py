"""Indices in a replay: at a near tie the reference follows the port, and any other wrong index fails."""

import copy
import json

import pytest
import torch
import transformers
from replays import failures, port_of, randn, recording_of
from torch import nn

import tolera

X = randn(512, 64)
ROUTERS = {
    "top-k": lambda scores: scores.topk(2).indices,
    "unsorted top-k": lambda scores: scores.topk(2, sorted=False).indices,
    "sort": lambda scores: scores.argsort(descending=True)[:, :2],
    "argmax": lambda scores: scores.argmax(-1, keepdim=True),
}


class Router(nn.Module):
    def __init__(self, select):
        super().__init__()
        self.weight, self.select = nn.Parameter(torch.randn(16, 64) / 8), select

    def forward(self, x):
        return self.select(x @ self.weight.T)


class Mixture(nn.Module):
    def __init__(self, select):
        super().__init__()
        self.router, self.experts = Router(select), nn.ModuleList(nn.Linear(64, 64) for _ in range(16))

    def forward(self, x):
        chosen, result = self.router(x), torch.zeros_like(x)
        for number, expert in enumerate(self.experts):
            rows = (chosen == number).any(-1)
            result[rows] += expert(x[rows])
        return result


def mixtures(router="top-k"):
    torch.manual_seed(0)
    return nn.Sequential(Mixture(ROUTERS[router]), Mixture(ROUTERS[router]))


@pytest.mark.parametrize("router", ROUTERS)
def test_near_ties_pass_and_do_not_hide_a_later_fault(router, tmp_path):
    reference = mixtures(router)
    port, x = port_of(reference, torch.bfloat16), X.bfloat16()
    assert not port[0].router(x).sort().values.equal(reference[0].router(x.float()).sort().values)
    report = tolera.compare_models(port, reference, (x,), strict=True)
    assert report.ok and "near ties in 0.router" in str(report)
    recording = recording_of(port, x, tmp_path)
    for source in (tmp_path, dict(recording)):
        assert tolera.replay(reference, source, (x,), strict=True).ok
    assert tolera.compare(tmp_path, dict(recording), exact=True, strict=True).ok
    port[1].experts[3].weight.data *= 1.1
    assert failures(tolera.compare_models(port, reference, (x,))) == ["1.experts.3"]


@pytest.mark.parametrize("router", ROUTERS)
def test_one_index_that_is_no_near_tie_fails(router):
    def spoiled(scores):
        indices = ROUTERS[router](scores).clone()
        indices[7, -1] = scores[7].argsort()[8]
        return indices

    reference = mixtures(router)
    port = port_of(reference, torch.bfloat16)
    port[1].router.select = spoiled
    assert failures(tolera.compare_models(port, reference, (X,))) == ["1.router"]


def test_a_router_with_other_scores_fails_and_the_report_names_a_row():
    reference = mixtures()
    port = port_of(reference, torch.bfloat16)
    port[0].router.weight.data[3] *= 1.2
    report = tolera.compare_models(port, reference, (X,))
    assert failures(report) == ["0.router"] and "which is not a near tie" in str(report)


def test_a_tie_of_bf16_is_none_in_f32():
    reference = mixtures()
    port = port_of(reference)
    port[0].router.select = lambda scores: scores.bfloat16().topk(2).indices
    assert tolera.compare_models(port, reference, (X,)).first_jump == "0.router"


def test_another_order_of_a_top_k_passes_only_where_it_has_no_effect():
    reference = mixtures()
    port = port_of(reference)
    port[0].router.select = lambda scores: scores.topk(2).indices.flip(-1)
    assert tolera.compare_models(port, reference, (X,)).ok
    assert not tolera.compare_models(port[0].router, reference[0].router, (X,)).ok


def test_mixtral_with_left_padding_and_a_cache():
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = transformers.MixtralConfig(**sizes, num_hidden_layers=2, vocab_size=99, initializer_range=0.1)
    reference = transformers.MixtralForCausalLM(config).eval()
    port = copy.deepcopy(reference).bfloat16()
    port.set_attn_implementation("eager")
    mask = torch.arange(48) >= torch.tensor([[0], [20]])
    inputs = {"input_ids": torch.randint(99, (2, 48)), "attention_mask": mask.long()}
    assert tolera.compare_models(port, reference, kwargs=inputs, mask=mask).ok
    port.model.layers[1].mlp.experts.down_proj.data[2] *= 1.2
    assert failures(tolera.compare_models(port, reference, kwargs=inputs, mask=mask)) == ["model.layers.1.mlp.experts"]


def test_an_integer_that_the_model_returns_is_not_taken_for_the_start_of_a_sort():
    class Sorting(nn.Module):
        def forward(self, x):
            return x[torch.zeros(len(x)).argsort(stable=True)], 3

    assert tolera.compare_models(Sorting(), Sorting(), (X,)).ok


def test_experts_may_take_their_tokens_in_another_order():
    def backwards(mixture, x, restores_order=True):
        chosen, result = mixture.router(x), torch.zeros_like(x)
        for number, expert in enumerate(mixture.experts):
            rows = (chosen == number).any(-1).nonzero()[:, 0]
            result[rows.flip(0) if restores_order else rows] += expert(x[rows.flip(0)])
        return result

    reference = mixtures()
    port = port_of(reference, torch.bfloat16)
    port[1].forward = lambda x: backwards(port[1], x)
    report = tolera.compare_models(port, reference, (X,))
    assert report.ok and {caveat.kind for caveat in report.caveats} == {"unpaired"}
    port[1].forward = lambda x: backwards(port[1], x, restores_order=False)
    assert failures(tolera.compare_models(port, reference, (X,))) == ["1"]
    port[1].experts[3].weight.data *= 1.1
    assert tolera.compare_models(port, reference, (X,)).first_jump == "1.experts.3"


@pytest.mark.parametrize(
    "damage", [{"choices": "../other.safetensors"}, {"steps": []}, {"weights": {"0": "load"}}, {"caveats": [1]}]
)
def test_damaged_notes_of_a_recording_are_refused(damage, tmp_path):
    reference, path = mixtures(), tmp_path / "tolera-recording.json"
    recording_of(reference, X, tmp_path)
    index = json.loads(path.read_text())
    path.write_text(json.dumps(index | {"notes": index["notes"] | damage}))
    with pytest.raises(ValueError, match="its notes are damaged"):
        tolera.replay(reference, tmp_path, (X,))


class Gate(Router):
    def forward(self, x):
        scores = x @ self.weight.T
        best, _ = scores.max(-1, keepdim=True)
        return scores.masked_fill(self.select((best - scores) / best.abs().maximum(scores.abs())), -30).softmax(-1)


@pytest.mark.parametrize("backward", [False, True])
def test_a_near_tie_at_a_threshold_of_a_router_passes_and_another_threshold_fails(backward, tmp_path):
    torch.manual_seed(0)
    reference = nn.Sequential(Gate(lambda gap: gap > 0.1), nn.Linear(16, 16))
    port, x = port_of(reference, torch.bfloat16), X.bfloat16()
    assert not (port[0](x) > 1e-3).equal(reference[0](x.float()) > 1e-3)
    assert tolera.compare_models(port, reference, (x,), strict=True, backward=backward).ok
    recording_of(port, x, tmp_path)
    assert tolera.replay(reference, tmp_path, (x,), strict=True).ok
    port[0].select = lambda gap: gap > 0.15
    report = tolera.compare_models(port, reference, (x,))
    assert failures(report) == ["0"] and "different sides of a threshold" in str(report)


def test_a_near_tie_at_a_threshold_does_not_excuse_other_errors_of_its_router():
    torch.manual_seed(0)
    reference = Gate(lambda gap: gap > 0.1)
    port = port_of(reference, torch.bfloat16)
    reference.forward = lambda x: Gate.forward(reference, x).amax(-1)
    port.forward = lambda x: Gate.forward(port, x).amax(-1) * (1 + 0.03 * torch.arange(len(x)).sin()).to(x)
    assert failures(tolera.compare_models(port, reference, (X,))) == ["output"]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_equal_operands_of_a_threshold_are_no_near_tie(dtype):
    torch.manual_seed(0)
    reference, port = Gate(lambda gap: gap > 0), Gate(lambda gap: gap >= 0)
    port.load_state_dict(reference.state_dict())
    assert failures(tolera.compare_models(port.bfloat16(), reference.to(dtype), (X,))) == ["output"]
