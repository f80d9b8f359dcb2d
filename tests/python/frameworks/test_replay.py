"""Replay on small models. `make test-models` has real ones."""

import copy
from itertools import cycle

import numpy as np
import pytest
import torch
from replays import failures, port_of, recording_of
from torch import nn

import tolera

NARROW = [torch.bfloat16, torch.float16]


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.qkv, self.out = nn.LayerNorm(64), nn.Linear(64, 192), nn.Linear(64, 64)
        self.up, self.act, self.down = nn.Linear(64, 128), nn.GELU(), nn.Linear(128, 64)
        self.scale = 0.5

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).chunk(3, -1)
        x = x + self.out((q @ k.mT * self.scale).softmax(-1) @ v)
        return x + self.down(self.act(self.up(x)))


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv2d(4, 4, 3, padding=1), nn.Conv2d(4, 4, 3, padding=1)
        self.norm, self.relu = nn.BatchNorm2d(4), nn.ReLU(inplace=True)

    def forward(self, x):
        y = self.second(self.relu(self.norm(self.first(x))))
        y += x
        return self.relu(y)


@pytest.fixture
def reference():
    torch.manual_seed(0)
    return nn.Sequential(Block(), Block(), Block()).eval()


@pytest.fixture
def x():
    return torch.randn(2, 24, 64, generator=torch.Generator().manual_seed(1))


def spoil(module, where, factor):
    def hook(_module, _inputs, output):
        output[where] *= factor

    module.register_forward_hook(hook)


@pytest.mark.parametrize("dtype", [*NARROW, torch.float32, torch.float64])
def test_a_right_port_passes_and_so_do_the_roles_swapped(reference, x, dtype):
    assert tolera.compare_models(port_of(reference, dtype), reference, (x,), strict=True)
    assert tolera.compare_models(reference, port_of(reference, dtype), (x,), strict=True)


def test_autocast_and_a_widened_result_are_judged_in_16_bits(reference, x):
    with torch.autocast("cpu", torch.bfloat16):
        recording = recording_of(reference, x)
    assert tolera.replay(reference, recording, (x,), strict=True)
    widened = {name: tensor.float() for name, tensor in recording.items()}
    assert not tolera.replay(reference, widened, (x,))
    assert tolera.replay(reference, widened, (x,), computed_in="bf16")


@pytest.mark.parametrize("dtype", NARROW)
def test_each_fault_fails_its_own_module_only(reference, x, dtype):
    port = port_of(reference, dtype)
    port[0].scale *= 1.1
    port[1].act = nn.SiLU()
    spoil(port[2].up, np.s_[1, 5:8], 1.1)
    report = tolera.compare_models(port, reference, (x,))
    assert failures(report) == ["0.out", "1.act", "2.up"] and report.first_jump == "0.out"


def test_one_wrong_element_fails(reference, x):
    port = port_of(reference, torch.bfloat16)
    spoil(port[1].norm, np.s_[0, 3, 7], float("nan"))
    assert tolera.compare_models(port, reference, (x,)).first_jump == "1.norm"


def test_f32_shows_an_epsilon_and_the_other_gelu(reference, x):
    port = port_of(reference)
    port[0].norm.eps = 1e-6
    port[2].act.approximate = "tanh"
    assert failures(tolera.compare_models(port, reference, (x / 4,))) == ["0.norm", "2.act"]


def test_large_scores_of_attention_widen_the_limits_but_not_for_a_bug(reference, x):
    for block in reference:
        block.qkv.bias.data[:128] = 0.7
    port = port_of(reference, torch.bfloat16)
    report = tolera.compare_models(port, reference, (x,))
    usual = report.tensors[0].noise_floor
    worst = max(report.tensors, key=lambda tensor: tensor.rel_l2)
    assert report.ok and worst.name.endswith(".out") and worst.noise_floor > worst.rel_l2 > usual
    port[1].scale *= 2
    assert failures(tolera.compare_models(port, reference, (x,))) == ["1.out"]


def test_activations_in_place_and_a_module_that_is_called_twice():
    torch.manual_seed(0)
    reference, image = nn.Sequential(nn.ReLU(inplace=True), Residual(), Residual()), torch.randn(2, 4, 8, 8)
    port = port_of(reference, torch.bfloat16)
    before = copy.deepcopy((reference.state_dict(), port.state_dict(), image))
    report = tolera.compare_models(port, reference, (image,))
    assert report.ok and "unpaired" not in {caveat.kind for caveat in report.caveats}
    torch.testing.assert_close((reference.state_dict(), port.state_dict(), image), before, rtol=0, atol=0)
    assert reference.training and not any(module._forward_hooks for module in reference.modules())

    forwards = cycle([torch.relu_, torch.abs_])
    port[2].relu.forward = lambda y: next(forwards)(y)
    assert failures(tolera.compare_models(port, reference, (image,))) == ["2.relu#2"]


def test_a_module_that_returns_its_weight_keeps_it():
    class Positions(nn.Linear):
        def forward(self, x):
            return {"table": self.weight[: len(x)]}

    reference = Positions(40, 40)
    weight = reference.weight.clone()
    assert not tolera.compare_models(Positions(40, 40), reference, (torch.ones(3),))
    assert reference.weight.equal(weight)


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
def test_the_encoder_of_pytorch_with_padding(x):
    reference = nn.TransformerEncoder(nn.TransformerEncoderLayer(64, 2, 64, batch_first=True), 2).eval()
    padding = {"src_key_padding_mask": torch.arange(24) >= torch.tensor([[24], [9]])}
    port = port_of(reference, torch.bfloat16)
    assert tolera.compare_models(port, reference, (x,), padding)
    port.layers[1].linear2.weight.data *= 1.2
    assert failures(tolera.compare_models(port, reference, (x,), padding)) == ["layers.1.linear2"]


def test_an_inner_module_with_no_partner_is_a_caveat(reference, x):
    recording = dict(recording_of(port_of(reference, torch.bfloat16), x.bfloat16()))
    recording["fused"] = recording.pop("1.act")
    report = tolera.replay(reference, recording, (x,))
    assert report.ok
    assert {(caveat.kind, caveat.tensor) for caveat in report.caveats} == {("unpaired", "1.act"), ("unpaired", "fused")}
    assert not tolera.replay(reference, recording, (x,), strict=True)
    assert tolera.replay(reference, recording, (x,), strict=True, rename="fused=1.act")


class Finished(nn.Module):
    def __init__(self, finish, child):
        super().__init__()
        self.add_module(child, nn.Tanh())
        self.finish = finish

    def forward(self, x):
        return self.finish(next(self.children())(x))


@pytest.mark.parametrize("child", ["inner", "output"])
@pytest.mark.parametrize("options", [{}, {"noise": True}, {"rtol": 0.1}, {"pair": "content"}, {"rename": "put=come"}])
@pytest.mark.parametrize(
    ("whole", "less"),
    [
        (lambda h: h.exp(), lambda h: None),
        (lambda h: (h, h.exp()), lambda h: h),
        (lambda h: {"a": h, "b": h.exp()}, lambda h: {"a": h, "b": None}),
    ],
)
def test_a_models_output_with_no_partner_fails(x, whole, less, options, child):
    whole, less = Finished(whole, child), Finished(less, child)
    assert tolera.compare_models(whole, whole, (x,), strict=True, **options)
    for sides in ((whole, less), (less, whole)):
        report = tolera.compare_models(*sides, (x,), **options)
        assert not report.ok and len(failures(report)) == 1 and f"returns {failures(report)[0]!r}" in str(report)
        assert tolera.compare_models(*sides, (x,), skip=failures(report), **options)
        assert tolera.compare_models(*sides, (x,), allow_missing=True, **options)


@pytest.mark.filterwarnings("ignore::tolera.WeakPassWarning")
def test_a_recording_of_whole_blocks_only(reference, x):
    port = port_of(reference, torch.bfloat16)
    for fault in (None, "1"):
        recording = recording_of(port, x.bfloat16())
        assert (
            tolera.replay(reference, {name: recording[name] for name in [*"012", "output"]}, (x,)).first_jump == fault
        )
        port[1].act = nn.ReLU()


def test_a_folder_a_file_and_the_options_of_compare(reference, x, tmp_path):
    port = port_of(reference, torch.bfloat16)
    spoil(port[1].up, ..., 1.2)
    recording = recording_of(port, x.bfloat16(), tmp_path / "run")
    torch.save(dict(reversed(list(recording.items()))), tmp_path / "reversed.pt")
    for source in (recording, str(tmp_path / "run"), tmp_path / "reversed.pt"):
        assert failures(tolera.replay(reference, source, (x,))) == ["1.up"]
    assert tolera.replay(reference, tmp_path / "reversed.pt", (x,), exact=True).first_jump == "0.norm"
    assert tolera.replay(reference, recording, (x,), skip="1.up")
    assert tolera.replay(reference, recording, (x,), max_rel_l2=0.1).first_jump == "1.up"
    assert tolera.replay(reference, recording, (x,), atol={"*.up": 2})
    assert tolera.replay(reference, recording, (x,), slack=100)


def test_a_module_that_hands_a_fault_on_is_not_named_as_its_twin(x):
    reference = nn.Sequential(nn.Linear(64, 64), nn.Dropout(), nn.Linear(64, 64)).eval()
    port = port_of(reference)
    port[0].weight.data += 0.05 * torch.randn(64, 64)
    report = tolera.compare_models(port, reference, (x,))
    assert failures(report) == ["0"] and "agrees with" not in str(report)


def test_another_shape_is_blamed(reference, x):
    recording = dict(recording_of(reference, x))
    recording["1.up"] = recording["1.up"].mT
    assert tolera.replay(reference, recording, (x,)).first_jump == "1.up"


def test_a_mask_keeps_padding_out_of_the_verdict_and_of_the_reference(reference, x, tmp_path):
    mask = torch.arange(24) < torch.tensor([[24], [9]])
    recording = {name: t.masked_fill(~mask[..., None], torch.nan) for name, t in recording_of(reference, x).items()}
    np.savez(tmp_path / "inputs.npz", x=x, mask=mask)
    assert not tolera.replay(reference, recording, (x,))
    for given in (mask, mask.numpy(), f"{tmp_path}/inputs.npz:mask"):
        assert tolera.replay(reference, recording, (x,), mask=given, strict=True)


def anonymous(recording, left_out=()):
    kept = [tensor for name, tensor in recording.items() if name not in left_out]
    return {f"node{number}": tensor for number, tensor in enumerate(kept)}


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
@pytest.mark.parametrize("factor", [1, 1.2, -3])
def test_pairing_by_content(reference, x, dtype, factor):
    port = port_of(reference, dtype)
    spoil(port[1].out, ..., 1 if factor < 0 else factor)
    port[1].scale *= factor if factor < 0 else 1
    report = tolera.replay(reference, anonymous(recording_of(port, x.to(dtype))), (x,), pair="content")
    assert failures(report) == ([] if factor == 1 else ["1.out"]) and not report.caveats


def test_by_content_a_fault_is_found_among_hundreds_of_outputs_of_one_shape(x):
    torch.manual_seed(0)
    reference = nn.Sequential(*[nn.Linear(64, 64) for _ in range(300)])
    for layer in reference:
        nn.init.orthogonal_(layer.weight)
    port = port_of(reference)
    spoil(port[170], ..., 1.2)
    report = tolera.replay(reference, anonymous(recording_of(port, x)), (x,), pair="content")
    assert failures(report) == ["170"] and not report.caveats


def test_by_content_a_fused_module_is_not_paired_with_something_similar():
    torch.manual_seed(0)
    reference, image = Residual().eval(), torch.randn(2, 4, 8, 8)
    report = tolera.replay(reference, anonymous(recording_of(reference, image), ["first"]), (image,), pair="content")
    assert report.ok and [caveat.tensor for caveat in report.caveats] == ["first"]


def test_by_content_a_step_after_the_last_module_fails_unless_it_copies(reference, x):
    recording, result = anonymous(recording_of(reference, x)), reference(x)
    for last in (2 * result, result.int()):
        assert failures(tolera.replay(reference, recording | {"last": last}, (x,), pair="content")) == ["last"]
    for last in (result, result.double()):
        assert tolera.replay(reference, recording | {"last": last}, (x,), pair="content", strict=True)


def test_inputs_go_to_the_device_of_each_model():
    class Elsewhere(nn.Module):
        """Its weight claims a device that a machine without a GPU lacks."""

        def parameters(self):
            yield type("Weight", (), {"is_meta": False, "device": "meta", "is_floating_point": lambda _: False})()

        def forward(self, x):
            return torch.full((3,), float(x.is_meta))

    assert tolera.replay(Elsewhere(), {"output": np.ones(3, np.float32)}, (torch.zeros(3),))


@pytest.mark.parametrize("backward", [False, True])
def test_dropout_in_training_mode_gets_a_hint_only_if_it_may_be_the_cause(x, backward):
    port, reference = nn.Sequential(nn.Dropout()), nn.Sequential(nn.Dropout())
    report = tolera.compare_models(port, reference, (x,), backward=backward)
    assert report.ok
    assert "eval()" not in str(report)
    report = tolera.compare_models(port, reference.eval(), (x,), backward=backward)
    assert "the port is in training mode, where dropout is random: call its eval()" in report.hints


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda model, x: tolera.replay(len, {"0": x}), TypeError, "reference must be a torch.nn.Module"),
        (lambda model, x: tolera.replay(model, x), TypeError, "recording must be a mapping"),
        (lambda model, x: tolera.replay(model, {}, (x,)), ValueError, "the recording is empty"),
        (lambda model, x: tolera.replay(model, "no such folder", (x,)), FileNotFoundError, "no such folder"),
        (lambda model, x: tolera.replay(model, {"a": x}, (x,)), ValueError, "nothing to compare"),
        (lambda model, x: tolera.replay(model, {"a": x[0]}, (x,), pair="content"), ValueError, "nothing to compare"),
        (lambda model, x: tolera.compare_models(model, model, {"x": x}), TypeError, "give a mapping as kwargs="),
        (lambda model, x: tolera.compare_models(model, model, rtoll=1), TypeError, "rtoll"),
    ],
)
def test_bad_input(reference, x, call, error, text):
    with pytest.raises(error, match=text):
        call(reference, x)
