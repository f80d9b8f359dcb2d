"""Quantised tensors of PyTorch and torchao, saved and live, with their own dequantisation as the reference."""

import json
import types
import warnings

import pytest
import safetensors.torch
import torch
from torchao import quantization
from torchao.prototype.mx_formats.mx_tensor import MXTensor
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor

import tolera

W = 0.02 * torch.randn(128, 256, generator=torch.Generator().manual_seed(0))
GROUPS = quantization.PerGroup(32)


def linear(weight=W):
    layer = torch.nn.Linear(256, 128, bias=False)
    layer.weight.data = weight.clone()
    return torch.nn.Sequential(layer)


def quantised_with(config):
    model = linear()
    quantization.quantize_(model, config)
    return model


def weight_with(config):
    return lambda: quantised_with(config).state_dict()["0.weight"]


def without_warnings(make):
    with warnings.catch_warnings(action="ignore"):
        return make()


MAKERS = {
    "int8": weight_with(quantization.Int8WeightOnlyConfig()),
    "int8 in groups": weight_with(quantization.Int8WeightOnlyConfig(granularity=GROUPS)),
    "int8 activations": weight_with(quantization.Int8DynamicActivationInt8WeightConfig()),
    "fp8": weight_with(quantization.Float8WeightOnlyConfig()),
    "int4": weight_with(quantization.IntxWeightOnlyConfig(torch.int4, GROUPS)),
    "int3 asymmetric": weight_with(
        quantization.IntxWeightOnlyConfig(torch.int3, GROUPS, quantization.MappingType.ASYMMETRIC)
    ),
    "mxfp4": lambda: MXTensor.to_mx(W, torch.float4_e2m1fn_x2),
    "mxfp8": lambda: MXTensor.to_mx(W, torch.float8_e4m3fn),
    "nvfp4": lambda: NVFP4Tensor.to_nvfp4(W, per_tensor_scale=W.abs().max() / (6 * 448)),
    "nf4": lambda: quantization.to_nf4(W, 64, 256),
    "qint8": lambda: torch.quantize_per_tensor(W, W.abs().max() / 127, 0, torch.qint8),
    "qint8, coarse": lambda: torch.quantize_per_tensor(W, 0.003, 0, torch.qint8),
    "quint8 by channel": lambda: torch.quantize_per_channel(
        W, W.abs().amax(0) / 110, torch.full([256], 120), 1, torch.quint8
    ),
}


def dequantised(tensor):
    return tensor.get_original_weight() if type(tensor).__name__ == "NF4Tensor" else tensor.dequantize()


@pytest.fixture(params=MAKERS)
def tensor(request):
    return without_warnings(MAKERS[request.param])


def failing(report):
    return [tensor.name for tensor in report.tensors if not tensor.ok]


def test_saved_and_live_tensors_are_decoded_and_judged_by_their_encoding(tmp_path, tensor):
    torch.save({"w": tensor}, path := tmp_path / "model.pt")
    if tensor.is_quantized:
        with pytest.raises(OSError, match="'w': it is a quantised tensor"):
            tolera.compare(path, {"w": W})
        path = {"w": tensor.clone()}
    for side in (path, {"w": tensor}):
        tolera.assert_close(side, {"w": dequantised(tensor)}, rtol=1e-5, atol=1e-8)
        tolera.assert_close(side, {"w": W})
        assert failing(tolera.compare(side, {"w": 2 * W})) == ["w"]
    tolera.assert_close({"w": tensor}, path, exact=True)


def test_a_tensor_without_a_name(tmp_path):
    tensor = MAKERS["int8"]()
    tolera.assert_close(tensor, W)
    for folder, value in (("actual", tensor), ("expected", W)):
        (tmp_path / folder).mkdir()
        torch.save(value, tmp_path / folder / "w.pt")
    tolera.assert_close(tmp_path / "actual/w.pt", W)
    tolera.assert_close(tmp_path / "actual", tmp_path / "expected")


def test_two_models_that_are_quantised_alike_are_compared_as_stored():
    first, second = (quantised_with(quantization.Int8WeightOnlyConfig()) for _ in range(2))
    tolera.assert_close(first, second)
    first[0].weight.scale[3] *= 1.001
    assert failing(tolera.compare(first, second)) == ["0.weight.scale"]


def test_a_class_that_is_not_decoded_is_refused_by_name(tmp_path):
    swizzled = NVFP4Tensor.to_nvfp4(W, is_swizzled_scales=True)
    torch.save({"w": swizzled}, path := tmp_path / "model.pt")
    for side in (path, {"w": swizzled}):
        with pytest.raises(OSError, match="NVFP4Tensor with swizzled scales"):
            tolera.compare(side, {"w": W})


def test_what_a_module_gives_up_only_when_saved_counts_against_another_module():
    def packed(weight):
        return without_warnings(lambda: torch.ao.quantization.quantize_dynamic(linear(weight)))

    tolera.assert_close(packed(W), packed(W))
    assert not tolera.compare(packed(W), packed(2 * W)).ok


# Tiles of 48 rows leave a partial one, so only the config tells their size.
CONFIG = {"quant_method": "fp8", "weight_block_size": [48, 64]}
SCALES = torch.nn.functional.max_pool2d(W.abs()[None], (48, 64), ceil_mode=True)[0] / 448
FACTORS = SCALES.repeat_interleave(48, 0)[:128].repeat_interleave(64, 1)
CODES = (W / FACTORS).to(torch.float8_e4m3fn)


@pytest.fixture
def fp8_folder(tmp_path):
    safetensors.torch.save_file({"0.weight": CODES, "0.weight_scale_inv": SCALES}, tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "toy", "quantization_config": CONFIG}))
    return tmp_path


def fp8_model(scales=SCALES):
    model = linear(CODES)
    model.config = types.SimpleNamespace(quantization_config=CONFIG)
    if scales is not None:
        model[0].register_buffer("weight_scale_inv", scales)
    return model


def test_a_loaded_model_agrees_with_its_folder(fp8_folder):
    tolera.assert_close(linear((CODES.float() * FACTORS).bfloat16()), fp8_folder)
    tolera.assert_close(fp8_model(), fp8_folder)
    tolera.assert_close(fp8_model(), linear())
    tolera.assert_close({"policy": fp8_model()}, {"policy": linear()})


def test_a_loader_that_loses_the_scales_is_caught(fp8_folder):
    for model in (linear(CODES.bfloat16()), linear(CODES), fp8_model(None)):
        assert failing(tolera.compare(model, fp8_folder)) == ["0.weight"]
    assert failing(tolera.compare(fp8_model(torch.ones_like(SCALES)), fp8_folder)) == ["0.weight_scale_inv"]


def test_scales_that_dequantising_left_in_the_model_do_no_harm(fp8_folder):
    for weight, is_right in ((CODES.float() * FACTORS, True), (CODES.float(), False)):
        report = tolera.compare({"0.weight": weight, "0.weight_scale_inv": SCALES}, fp8_folder)
        assert failing(report) == ([] if is_right else ["0.weight"])


@pytest.mark.parametrize("kept", ["0.weight", "1.weight"])
def test_a_checkpoint_need_keep_only_one_name_of_a_tied_weight(tmp_path, kept):
    safetensors.torch.save_file({kept: W}, path := tmp_path / "model.safetensors")
    model = linear() + linear()
    assert len(failing(tolera.compare(model, path))) == 1
    model[1].weight = model[0].weight
    tolera.assert_close(model, path)
    torch.save(model.state_dict(), saved := tmp_path / "model.pt")
    assert tolera.diff(saved, path).ok == (kept == "0.weight")
    safetensors.torch.save_file({"0.weight": W, "1.weight": -W}, path)
    assert failing(tolera.compare(model, path)) == ["1.weight"]
