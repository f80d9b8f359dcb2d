"""Weights whose scales are stored apart from their codes. The reference is quantisers.py."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import quantisers as q
from quantisers import LAYOUTS, MATRIX, save_checkpoint, save_safetensors

import tolera

UP, DOWN = "layers.0.up_proj", "layers.0.down_proj"
every_layout = pytest.mark.parametrize("layout", LAYOUTS)


def weight_of(shape, seed=0):
    random = np.random.default_rng(seed)
    return (0.2 * random.standard_normal(shape) * random.uniform(0.5, 2, (shape[-2], 1))).astype("f4").astype("f8")


def stored_in(layout, seed=0):
    quantise, shape = LAYOUTS[layout]
    return quantise(weight_of(shape, seed))


@pytest.fixture
def against_values(tmp_path):
    """Compares modules with the values that they stand for, to the rounding of f32."""

    def compare(modules, config, **options):
        values = {f"{name}.{stored.plain}": stored.values for name, stored in modules.items()}
        expected = save_safetensors(tmp_path / "values.safetensors", values)
        return tolera.diff(
            save_checkpoint(tmp_path / "model", modules, config), expected, rtol=4e-7, atol=2e-7, **options
        )

    return compare


@pytest.fixture
def fault_of(against_values):
    """The fault of one weight, beside a sound one that must still pass."""

    def find(sound, parts):
        report = against_values({UP: replace(sound, parts=parts), DOWN: sound}, sound.config)
        assert {tensor.name: tensor.ok for tensor in report.tensors} == {
            f"{UP}.{sound.plain}": False,
            f"{DOWN}.{sound.plain}": True,
        }
        (fault,) = [tensor.fault for tensor in report.tensors if tensor.fault]
        assert fault in " ".join(str(report).split())
        return fault

    return find


@every_layout
def test_a_layout_is_decoded_under_its_plain_name(layout, against_values):
    stored = stored_in(layout)
    report = against_values({UP: stored}, stored.config)
    (tensor,) = report.tensors
    assert report.ok and tensor.name == f"{UP}.{stored.plain}" and tensor.actual.encoding


@every_layout
def test_rounding_to_nearest_passes_and_another_weight_fails(layout, tmp_path):
    stored = stored_in(layout)
    weight = weight_of(LAYOUTS[layout][1]).astype("f4")
    plain = save_safetensors(tmp_path / "plain.safetensors", {f"{name}.{stored.plain}": weight for name in (UP, DOWN)})
    model = save_checkpoint(tmp_path / "model", {UP: stored, DOWN: stored_in(layout, seed=1)}, stored.config)
    for sides in (model, plain), (plain, model):
        assert [tensor.name for tensor in tolera.diff(*sides).tensors if not tensor.ok] == [f"{DOWN}.{stored.plain}"]


# These take several boxes, whose edges cut through words and groups.
@pytest.mark.parametrize(
    ("quantise", "shape"),
    [
        (partial(q.compressed_packed, bits=3, group=48, symmetric=False), (5, 70_003)),
        (partial(q.compressed_packed, bits=5, whole_words=True, reorder=True), (2, 70_003)),
        (partial(q.gptq, bits=3, group=96, symmetric=False), (1056, 1056)),
        (partial(q.awq, group=96), (1048, 1056)),
        (partial(q.tiled_fp8, tile=(48, 80)), (3, 301, 250)),
        (partial(q.bitsandbytes_4bit, nested=True), (301, 499)),
        (partial(q.bitsandbytes_4bit, nested=True), (3, 70_016)),
        (q.gpt_oss, (2, 1056, 1030)),
    ],
)
def test_large_weights(quantise, shape, against_values):
    stored = quantise(weight_of(shape))
    assert against_values({UP: stored}, stored.config).ok


@pytest.mark.parametrize("bits", [2, 3, 4, 8])
def test_gptq_with_zero_points_of_zero(bits, against_values):
    weight = weight_of(MATRIX)
    weight[::3, :64], weight[6:9] = abs(weight[::3, :64]), abs(weight[6:9])
    stored = q.gptq(weight, bits=bits, symmetric=False)
    assert against_values({UP: stored}, stored.config).ok


def needed_parts(stored):
    """All but the codes, and those that only repeat what others say."""
    optional = {"weight_shape", "weight_format"} | (set() if (stored.config or {}).get("desc_act") else {"g_idx"})
    return [ending for ending in list(stored.parts)[1:] if ending not in optional]


@every_layout
def test_a_missing_or_misshapen_part_is_named(layout, fault_of):
    sound = stored_in(layout)
    for ending in needed_parts(sound):
        others = {name: part for name, part in sound.parts.items() if name != ending}
        fault = fault_of(sound, others)
        assert ending in fault and "is missing" in fault
        part = np.atleast_1d(sound.parts[ending])
        longer = np.concatenate([part] * 7, axis=-1)
        assert ending in fault_of(sound, sound.parts | {ending: longer})


@every_layout
def test_a_scale_or_offset_that_is_nan_is_named(layout, fault_of):
    sound = stored_in(layout)
    scales = {end: sound.parts[end] for end in needed_parts(sound) if sound.parts[end].dtype.kind not in "iu"}
    for ending, part in scales.items():
        part = part.copy()
        part.flat[-1] = np.nan
        fault = fault_of(sound, sound.parts | {ending: part})
        assert ending in fault and "NaN" in fault
    if not scales:
        ending = needed_parts(sound)[0]
        assert "NaN" in fault_of(sound, sound.parts | {ending: np.full_like(sound.parts[ending], 255)})


@pytest.mark.parametrize(
    ("layout", "ending", "change", "text"),
    [
        ("gptq-reordered", "g_idx", lambda index: index + 1, "is 8 at"),
        ("gptq-reordered", "g_idx", lambda index: index - 1, "is -1 at"),
        ("gptq-int4", "g_idx", lambda index: index[::-1], "the config says that none does"),
        ("gptq-int4", "qzeros", lambda words: words + 0x11111111, "zero point is 9 at [0, 0]"),
        ("gptq-int4", "scales", np.transpose, "has the shape [96, 8]"),
        ("ct-int4", "weight_shape", lambda shape: shape[::-1], "says [256, 96]"),
        ("ct-int4", "weight_packed", lambda words: words[:, :-1], "need 32 words, not 31"),
        ("ct-int4", "weight_scale", lambda scales: scales.view("i2"), "is i16"),
        ("ct-nvfp4", "weight_global_scale", np.zeros_like, "is infinite"),
        ("bnb-nf4", "weight", lambda codes: codes[1:], "does not fit its codes"),
    ],
)
def test_other_faults_of_parts(layout, ending, change, text, fault_of):
    sound = stored_in(layout)
    assert text in fault_of(sound, sound.parts | {ending: change(sound.parts[ending])})


@pytest.mark.parametrize(
    ("layout", "change", "text"),
    [
        ("gptq-int4", {"bits": 8}, "8 bits"),
        ("gptq-int4", {"bits": "4"}, "'bits' is not a whole number"),
        ("gptq-int4", {"group_size": 64}, "groups of 64"),
        ("gptq-int4", {"group_size": 0}, "groups of 0"),
        ("gptq-int4", {"checkpoint_format": "gptq_v2"}, "zero point is 7"),
        ("gptq-int4", {"quant_method": "compressed-tensors"}, "stored as GPTQ codes"),
        ("gptq-int4", {"dynamic": {"-:.*up_proj": {}}}, "not quantised"),
        ("gptq-int4", {"dynamic": {"+:(": {}}}, "faulty regular expression"),
        ("fp8-tiles", {"weight_block_size": [128, 128]}, "tiles of 75 x 128"),
        ("fp8-tiles", {"weight_block_size": [32, float("nan")]}, "not a list of sizes"),
        ("ct-int4", {"format": "int-quantized"}, "format 'int-quantized'"),
        ("ct-int4", {"ignore": ["re:.*up_proj"]}, "not quantised"),
        ("mlx-int4", {"bits": 8}, "'scales' has the shape"),
    ],
)
def test_a_config_that_contradicts_the_tensors(layout, change, text, against_values):
    stored = stored_in(layout)
    (tensor,) = against_values({UP: stored}, stored.config | change).tensors
    assert not tensor.ok and text in tensor.fault


@pytest.mark.parametrize("layout", ["ct-int3", "ct-nvfp4", "gptq-int4", "awq", "bnb-nested", "mlx-mxfp4", "gpt-oss"])
def test_without_a_config_the_tensors_may_tell_the_layout(layout, against_values):
    assert against_values({UP: stored_in(layout)}, None).ok


@pytest.mark.parametrize(
    ("layout", "text"),
    [("gptq-int4-zeros", "'gptq_v2'"), ("fp8-misleading-tiles", "48 or 64 values"), ("mlx-int4", "how many bits")],
)
def test_without_a_config_nothing_is_guessed(layout, text, against_values):
    (tensor,) = against_values({UP: stored_in(layout)}, None).tensors
    assert not tensor.ok and "config is missing" in tensor.fault and text in tensor.fault


@pytest.mark.parametrize(
    ("layout", "change", "text"),
    [
        ("gptq-int4", {"notes": " " * 2**24}, "16 MiB"),
        ("gptq-int4", {"notes": [0] * 500_000}, "limit of 500000"),
        ("gptq-int4", {"notes": json.loads("[" * 256 + "]" * 256)}, "limit of 256 levels"),
        ("gptq-int4", {"dynamic": {f"-:m{i}": {} for i in range(10_001)}}, "more than 10000 regular expressions"),
        ("ct-int4", {"config_groups": {i: {} for i in range(1001)}}, "more than 1000 config_groups"),
    ],
)
def test_limits_of_a_config(layout, change, text, tmp_path):
    stored = stored_in(layout)
    model = save_checkpoint(tmp_path / "model", {UP: stored}, stored.config | change)
    values = save_safetensors(tmp_path / "values.safetensors", {f"{UP}.weight": stored.values})
    assert text in tolera.diff(model / "model.safetensors", values).tensors[0].fault


def test_limits_of_parts(fault_of):
    sound = stored_in("bnb-nf4")
    state = "weight.quant_state.bitsandbytes__nf4"
    padded = np.pad(sound.parts[state], (0, 2**16), constant_values=ord(" "))
    assert "limit of 65536 bytes" in fault_of(sound, sound.parts | {state: padded})
    columns = 2**22 + 32
    parts = {"weight_packed": np.zeros((1, columns // 8), "i4"), "weight_scale": np.ones((1, columns // 32), "f2")}
    assert "limit of 4194304 entries" in fault_of(
        stored_in("ct-int4"), parts | {"weight_g_idx": np.zeros(columns, "i1")}
    )


def test_a_quantised_baseline_is_decoded(tmp_path):
    weight = weight_of(MATRIX)
    plain = save_safetensors(tmp_path / "plain.safetensors", {f"{UP}.weight": weight.astype("f4")})
    fine, coarse = q.compressed_packed(weight, bits=8), q.gptq(weight)
    fine, coarse = (save_checkpoint(tmp_path / str(i), {UP: one}, one.config) for i, one in enumerate((fine, coarse)))
    assert tolera.diff(fine, plain, baseline=coarse).ok
    assert not tolera.diff(coarse, plain, baseline=fine).ok


def test_a_model_whose_config_does_not_mention_its_codes(tmp_path, against_values):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/config.json").write_text('{"model_type": "llama"}')
    stored = stored_in("gptq-int4-zeros")
    assert "no quantization_config" in against_values({UP: stored}, None).tensors[0].fault
    (tmp_path / "model/quantize_config.json").write_text(json.dumps(stored.config))
    assert against_values({UP: stored}, None).ok
    assert (
        "disagree on the number of bits" in against_values({UP: stored}, stored.config | {"bits": 2}).tensors[0].fault
    )


def test_settings_by_module(against_values):
    weight = weight_of(MATRIX)
    modules = {UP: q.gptq(weight), DOWN: q.gptq(weight, bits=8, group=64, symmetric=False)}
    dynamic = {r"+:.*\.0\.down": {"bits": 8, "group_size": 64, "sym": False}, ".*down": {"bits": 2}}
    assert against_values(modules, modules[UP].config | {"dynamic": dynamic}).ok

    # These two have the same shapes.
    modules = {UP: q.mlx_affine(weight, bits=4, group=64), DOWN: q.mlx_affine(weight[:, :128], bits=8, group=32)}
    assert against_values(modules, modules[UP].config | {DOWN: modules[DOWN].config, "lm_head": False}).ok

    modules = {
        UP: q.compressed_nvfp4(weight),
        DOWN: q.compressed_fp8(weight, (1, None)),
        "o": q.compressed_packed(weight),
    }
    targets = {UP: ["re:.*up_proj"], DOWN: [DOWN], "o": ["Linear"]}
    groups = {
        name: stored.config["config_groups"]["0"] | {"format": stored.config["format"], "targets": targets[name]}
        for name, stored in modules.items()
    }
    assert against_values(modules, modules[UP].config | {"format": "mixed-precision", "config_groups": groups}).ok


@pytest.mark.parametrize(
    ("layout", "change", "text"),
    [
        ("gptq-int4", {"checkpoint_format": "marlin"}, "GPTQ's format 'marlin'"),
        ("gptq-int4", {"checkpoint_format": "gptq_p"}, "GPTQ's format 'gptq_p'"),
        ("gptq-int4", {"bits": 5}, "GPTQ with 5 bits"),
        ("gptq-int4", {"quant_method": "squeezellm"}, "quant_method 'squeezellm'"),
        ("awq", {"version": "gemv"}, "AWQ's version 'gemv'"),
        ("ct-int4", {"format": "marlin-24"}, "format 'marlin-24'"),
        ("ct-mxfp4", {"format": "mxfp6-pack-quantized"}, "format 'mxfp6-pack-quantized'"),
        ("ct-bytes", {"format": "new-quantized"}, "format 'new-quantized'"),
        ("ct-bytes", {"quant_method": "quark"}, "i8 codes of the quant_method 'quark'"),
        ("modelopt-nvfp4", {"quant_algo": "W4A16_AWQ"}, "quant_algo 'w4a16_awq'"),
        ("mlx-int4", {"mode": "ternary"}, "MLX's mode 'ternary'"),
    ],
)
def test_an_unknown_layout_is_refused_by_name(layout, change, text, against_values, tmp_path):
    stored = stored_in(layout)
    with pytest.raises(OSError, match=f"{UP}.weight.*cannot be decoded.*{text}"):
        against_values({UP: stored}, stored.config | change)
    assert tolera.diff(tmp_path / "model", tmp_path / "model").ok


def test_a_weight_in_an_unknown_layout_can_be_skipped():
    norm = {"norm.weight": np.arange(8.0)}
    codes = {"up.trellis": np.ones((2, 2, 64), "i2"), "up.suh": np.ones(32, "f2")} | norm
    plain = {"up.weight": np.ones((32, 32))} | norm
    with pytest.raises((OSError, ValueError), match="EXL3"):
        tolera.compare(codes, plain)
    assert tolera.compare(codes, plain, skip="up.weight").ok


@pytest.mark.parametrize(
    "layout", ["ct-int4-zeros", "ct-nvfp4", "fp8-tiles", "gptq-int4", "awq", "mlx-int3", "bnb-nested"]
)
def test_one_layout_on_both_sides_is_compared_as_stored(layout, tmp_path):
    stored = stored_in(layout)
    ending, codes = next(iter(stored.parts.items()))
    changed = np.array(codes, order="C")
    changed.view("u1")[0, 0] ^= 0x08
    first = save_checkpoint(tmp_path / "a", {UP: stored}, stored.config)
    second = save_checkpoint(
        tmp_path / "b", {UP: replace(stored, parts=stored.parts | {ending: changed})}, stored.config
    )
    report = tolera.diff(first, second, exact=True)
    assert {tensor.name: tensor.ok for tensor in report.tensors} == {
        f"{UP}.{end}": end != ending for end in stored.parts
    }


def test_the_same_bytes_under_other_settings_are_decoded(tmp_path):
    weight = weight_of(MATRIX)
    old, new = (q.gptq(weight, symmetric=False, format=format) for format in ("gptq", "gptq_v2"))
    expected = save_checkpoint(tmp_path / "old", {UP: old}, old.config)
    for stored, is_right in (new, True), (old, False):
        (tensor,) = tolera.diff(save_checkpoint(tmp_path / "new", {UP: stored}, new.config), expected).tensors
        assert (tensor.name, tensor.ok) == (f"{UP}.weight", is_right)


def test_the_parts_of_a_weight_may_lie_in_different_shards(tmp_path):
    stored = stored_in("gptq-reordered")
    model = save_checkpoint(tmp_path / "model", {}, stored.config)
    (model / "model.safetensors").unlink()
    files = {f"{UP}.{ending}": f"model-0000{i}-of-00004.safetensors" for i, ending in enumerate(stored.parts, 1)}
    for (name, file), part in zip(files.items(), stored.parts.values(), strict=True):
        save_safetensors(model / file, {name: part})
    (model / "model.safetensors.index.json").write_text(json.dumps({"weight_map": files}))
    values = save_safetensors(tmp_path / "values.safetensors", {f"{UP}.weight": stored.values})
    for path in model, model / "model.safetensors.index.json":
        assert tolera.diff(path, values, rtol=4e-7, atol=0).ok


def test_options_take_the_plain_name(against_values):
    sound = stored_in("ct-int4")
    modules = {UP: sound, DOWN: replace(sound, parts={"weight_packed": sound.parts["weight_packed"]})}
    assert not against_values(modules, sound.config).ok
    for options in {"only": f"{UP}.weight"}, {"skip": "*down_proj.weight"}:
        report = against_values(modules, sound.config, **options)
        assert report.ok and [tensor.name for tensor in report.tensors] == [f"{UP}.weight"]


def test_scales_of_activations_need_no_partner_but_must_be_finite(against_values):
    stored = stored_in("modelopt-nvfp4")
    for scale in 0.5, np.nan:
        with_scale = replace(stored, parts=stored.parts | {"input_scale": np.array(scale, "f4")})
        assert against_values({UP: with_scale}, stored.config).ok == (scale == 0.5)


def test_results_that_are_only_named_like_codes_stay_as_they_are():
    results = {"q": np.ones((4, 8), "i1"), "q_scale": np.ones((4, 1), "f4"), "ids.weight": np.ones((4, 8), "u1")}
    widened = {name: tensor.astype("f8") for name, tensor in results.items()}
    report = tolera.compare(results, widened)
    assert report.ok and len(report.tensors) == 3
