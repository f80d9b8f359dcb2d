"""Ports that are quantised, that mix dtypes or that magnify rounding, and recordings from other engines."""

import copy

import pytest
import torch
from replays import Finishing, failures, port_of, randn, recording_of
from torch import nn
from torch.ao import quantization

import tolera

pytestmark = pytest.mark.filterwarnings("ignore")
X = randn(32, 64)


@pytest.fixture
def reference():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(64, 64), nn.GELU(), nn.Linear(64, 64), nn.LayerNorm(64)).eval()


def with_factor(model, number, factor):
    model = copy.deepcopy(model)
    model[number].weight.data *= factor
    return model


@pytest.mark.parametrize("dtype", [torch.qint8, torch.float16])
def test_dynamic_quantisation_is_recognised_in_just_its_modules(reference, dtype, tmp_path):
    def report_on(model):
        return tolera.compare_models(quantization.quantize_dynamic(model, {nn.Linear}, dtype), reference, (X,))

    assert report_on(reference).ok
    assert failures(report_on(with_factor(reference, 2, 1.1))) == ["2"]
    assert failures(report_on(with_factor(reference, 3, 1.0002))) == ["3"]
    recording_of(quantization.quantize_dynamic(reference, {nn.Linear}, dtype), X, tmp_path)
    assert tolera.replay(reference, tmp_path, (X,), strict=True).ok


def test_static_quantisation(reference):
    def quantised(model):
        model = copy.deepcopy(model)
        model.qconfig = quantization.get_default_qconfig()
        quantization.prepare(model, inplace=True)(X)
        return quantization.convert(model)

    reference[1] = nn.ReLU()
    reference = nn.Sequential(quantization.QuantStub(), *reference[:3], quantization.DeQuantStub()).eval()
    assert tolera.compare_models(quantised(reference), reference, (X,)).ok
    assert failures(tolera.compare_models(quantised(with_factor(reference, 3, 1.2)), reference, (X,))) == ["3"]


def test_computed_in_maps_globs_to_dtypes(reference):
    port = port_of(reference)
    step = port[0].weight.abs().amax(1, keepdim=True) / 127
    port[0].weight.data = (port[0].weight / step).round() * step
    port[2].weight.data = port[2].weight.half().float()

    def failing(**computed_in):
        return failures(tolera.compare_models(port, reference, (X,), **computed_in))

    assert failing() == ["0", "2"]
    assert failing(computed_in={"0": "i8"}) == ["2"]
    assert failing(computed_in={"*": "f16"}) == ["0"]
    assert failing(computed_in={"*": "f16", "0": "i8"}) == []
    port[0].weight.data *= 1.1
    assert failing(computed_in={"*": "f16", "0": "i8"}) == ["0"]
    assert "'fc*' of computed_in matches no" in str(tolera.compare_models(port, port, (X,), computed_in={"fc*": "i8"}))
    with pytest.raises(ValueError, match="computed_in takes a floating dtype or 'i8'"):
        failing(computed_in={"0": "i32"})


def test_only_the_inputs_that_a_model_cannot_take_are_cast():
    seen = set()

    def attend(hidden, mask):
        seen.add(mask.dtype)
        return (hidden.float() + mask).softmax(-1)

    reference, mask = Finishing(attend), torch.zeros(32, 64)
    mask[7] = torch.finfo(torch.float32).min
    for x in (X, X.bfloat16()):
        assert tolera.compare_models(port_of(reference, torch.bfloat16), reference, (x, mask)).ok
    assert seen == {torch.float32}


def test_the_report_says_where_rounding_is_magnified_and_not_of_a_fault():
    def attend(hidden, scale=1.0):
        queries, keys = hidden[:, :32] + 23, hidden[:, 32:] + 23
        return (scale * queries @ keys.T).softmax(-1) @ hidden

    reference = Finishing(attend)
    report = tolera.compare_models(port_of(reference, torch.bfloat16), reference, (X,))
    assert not report.ok and "magnifies rounding" in str(report) and "softmax reach 17," in str(report)
    port = Finishing(lambda hidden: attend(hidden, 0.01))
    report = tolera.compare_models(port, reference, (X,))
    assert not report.ok and "magnifies" not in str(report)


def test_a_recording_of_another_engine_may_lack_axes_of_size_1_and_have_a_map(reference, tmp_path):
    def dump(model):
        tensors = {name: tensor[0].detach().numpy() for name, tensor in recording_of(model, X[None]).items()}
        tensors["ffn_out"] = tensors.pop("2").T.copy()
        return tensors

    path = tmp_path / "names.tsv"
    path.write_text("# tolera map 1\nactual\texpected\tlayout\nffn_out\t2\ttranspose(1, 0)\n")
    assert tolera.replay(reference, dump(reference), (X[None],), map=path, strict=True).ok
    report = tolera.replay(reference, dump(with_factor(reference, 2, 1.1)), (X[None],), map=path)
    assert failures(report) == ["2"] and "in the recording, 2 is 'ffn_out'" in str(report)


def test_between_two_models_a_further_axis_fails():
    assert not tolera.compare_models(Finishing(lambda h: h[:, None]), Finishing(lambda h: h), (X,)).ok


class Gain(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(randn(64))

    def forward(self, x):
        return self.weight * x


def test_narrow_weights_count_where_the_reference_has_finer_ones():
    reference = Gain()
    port = port_of(reference, torch.bfloat16)
    assert port(X).dtype is torch.float32 and tolera.compare_models(port, reference, (X,)).ok
    reference = port_of(port)
    port.forward = lambda x: port.weight * x * 1.001
    assert not tolera.compare_models(port, reference, (X,)).ok


def test_a_complex_output_is_probed_too():
    reference = Finishing(lambda h: torch.polar(torch.ones(h.shape), 12 * h.float()))
    assert tolera.compare_models(port_of(reference, torch.bfloat16), reference, (X,)).ok
    assert not tolera.compare_models(Finishing(reference.finish, 1.1).bfloat16(), reference, (X,)).ok


@pytest.mark.parametrize("is_quantised", [False, True])
def test_fused_modules_are_judged_as_one(is_quantised):
    torch.manual_seed(0)
    layers = nn.Conv2d(3, 16, 3), nn.BatchNorm2d(16), nn.ReLU(), nn.Conv2d(16, 8, 3)
    reference, image = (
        nn.Sequential(quantization.QuantStub(), *layers, quantization.DeQuantStub()).eval(),
        randn(4, 3, 16, 16),
    )
    reference[2].running_var.uniform_(0.1, 2)

    def fused(model):
        model = quantization.fuse_modules(model, [["1", "2", "3"]])
        if is_quantised:
            model.qconfig = quantization.get_default_qconfig()
            quantization.prepare(model, inplace=True)(image)
        return quantization.convert(model)

    assert tolera.compare_models(fused(reference), reference, (image,)).ok
    assert failures(tolera.compare_models(fused(with_factor(reference, 1, 1.2)), reference, (image,))) == ["3"]
    port = port_of(reference)
    port[3] = nn.Identity()
    assert failures(tolera.compare_models(port, reference, (image,))) == ["3"]
