"""The verdict on weights with separate scales, with no options. The reference is quantisers.py."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import quantisers as q
from quantisers import LAYOUTS, save_checkpoint, save_safetensors

import tolera

every_layout = pytest.mark.parametrize("layout", LAYOUTS)


def usual(shape, random):
    return 0.03 * random.standard_t(4, shape) * random.uniform(0.5, 2, (shape[-2], 1))


def with_outliers(shape, random):
    """Most values of a group with an outlier are rounded to zero."""
    return 0.02 * random.standard_normal(shape) * np.where(random.random(shape[-1]) < 0.03, 40, 1)


def uneven_rows(shape, random):
    return random.standard_normal(shape) * 10 ** random.uniform(-3, 0, (shape[-2], 1))


def sparse(shape, random):
    return usual(shape, random) * np.where(random.random(shape) < 0.3, 1, 1e-6)


def ternary(shape, random):
    return 0.1 * random.integers(-1, 2, shape) + 1e-6 * random.standard_normal(shape)


def skewed(shape, random):
    return 0.05 * (random.exponential(1, shape) - 0.5)


def weight_of(shape, seed=0, family=usual):
    return family(shape, np.random.default_rng(seed)).astype("f4").astype("f8")


@pytest.fixture
def judge(tmp_path):
    def compare(stored, truth, swapped=False, **options):
        model = save_checkpoint(tmp_path / "model", {"up": stored}, stored.config)
        plain = save_safetensors(tmp_path / "truth.safetensors", {f"up.{stored.plain}": truth.astype("f4")})
        return tolera.diff(*((plain, model) if swapped else (model, plain)), **options)

    return compare


def failed_gates(report):
    return {gate.figure for tensor in report.tensors for gate in tensor.gates if not gate.ok}


@every_layout
def test_rounding_passes_whatever_the_values(layout, judge):
    quantise, shape = LAYOUTS[layout]
    for family in (usual, with_outliers, uneven_rows, sparse, ternary, skewed):
        truth = weight_of(shape, 1, family)
        with np.errstate(all="ignore"):
            stored = quantise(truth)
        # These writers divide by a scale that has underflowed.
        if np.isfinite(stored.values).all():
            report = judge(stored, truth, swapped=family is skewed)
            assert report.ok and (not report.caveats or "int2" in layout), f"{family.__name__}: {report}"
            assert "calibrated" not in str(report)
        else:
            assert family is not usual


@every_layout
@pytest.mark.parametrize("factor", [2, 0.0, 64])
def test_one_wrong_scale_fails(layout, factor, judge):
    quantise, shape = LAYOUTS[layout]
    truth = weight_of(shape, 2)
    stored = quantise(truth)
    name = next(
        name for name in stored.parts if "scale" in name.replace("global_scale", "") or name.endswith(("SCB", "absmax"))
    )
    if "nested" in layout:
        name, factor = "weight.nested_absmax", 4 * factor
    scales = stored.parts[name].copy()
    place = np.unravel_index(scales.size // 3, scales.shape)
    as_floats = scales.view(q.E4M3 if "nvfp4" in layout else q.E8M0) if scales.dtype == "u1" else scales
    if as_floats.dtype == q.E8M0:
        factor = factor or 2.0**-60
    largest = float(q.ml_dtypes.finfo(as_floats.dtype).max)
    if as_floats.dtype == q.E4M3:
        place = np.unravel_index(np.argmin(as_floats.astype("f4")), scales.shape)
    as_floats[place] = min(float(as_floats[place]) * factor, largest)
    assert not judge(replace(stored, parts=stored.parts | {name: scales}), truth).ok


@every_layout
def test_a_wrong_row_fails_however_quiet(layout, judge):
    quantise, shape = LAYOUTS[layout]
    truth = weight_of(shape, 3)
    # Where rows share a scale, a quiet one is lost in the rounding of the others.
    shares_scales = any(word in layout for word in ("fp8", "bnb", "nvfp4", "gpt-oss"))
    truth[..., 5, :] *= 1 if shares_scales else 2.0**-8
    for factor in (-1, 2, 0.25):
        wrong = truth.copy()
        wrong[..., 5, :] *= factor
        assert not judge(quantise(wrong), truth).ok, factor


@pytest.mark.parametrize("layout", ["ct-int4", "ct-int4-reordered", "gptq-int8-zeros", "gptq-int3", "awq", "mlx-int4"])
def test_a_wrong_zero_point_fails_in_one_group(layout, judge):
    quantise, shape = LAYOUTS[layout]
    stored = quantise(weight_of(shape, 4))
    groups = stored.parts.get("weight_g_idx", np.arange(shape[1]) // 32)
    step = np.diff(np.unique(stored.values[7, groups == 2])).min()
    truth = weight_of(shape, 4)
    truth[7, groups == 2] += step
    assert "group_offset" in failed_gates(judge(stored, truth))


def test_the_label_of_gptq_shifts_every_zero_point(tmp_path):
    stored = q.gptq(weight_of((64, 256)), symmetric=False)
    right = save_checkpoint(tmp_path / "right", {"up": stored}, stored.config)
    wrong = save_checkpoint(tmp_path / "wrong", {"up": stored}, stored.config | {"checkpoint_format": "gptq_v2"})
    assert not tolera.diff(wrong, right).ok and not tolera.diff(right, wrong).ok


@pytest.mark.parametrize("layout", ["ct-int4", "ct-int8", "ct-fp8-rows", "ct-mxfp4", "bnb-nf4", "torchao-int8"])
def test_no_magnitude_is_special_and_more_error_never_passes(layout, judge):
    quantise, shape = LAYOUTS[layout]
    truth, noise = weight_of(shape, 5), np.random.default_rng(6).standard_normal(shape)
    verdicts = {
        power: [
            judge(quantise(2.0**power * (truth + size * noise)), 2.0**power * truth).ok
            for size in 8.0 ** np.arange(-9, 0)
        ]
        for power in (-12, 0, 30)
    }
    assert verdicts[-12] == verdicts[0] == verdicts[30] == sorted(verdicts[0], reverse=True)
    assert verdicts[0][0] and not verdicts[0][-1]


def test_one_scale_for_more_than_a_tile(judge):
    truth = weight_of((600, 300))
    truth[:300] /= 1000
    assert judge(q.compressed_int8(truth, block=(None, None)), truth).ok
    wrong = truth.copy()
    wrong[400] *= -1
    assert not judge(q.compressed_int8(wrong, block=(None, None)), truth).ok


def test_a_global_scale_may_be_shared(judge):
    truth = weight_of((96, 256), family=uneven_rows)
    stored = q.compressed_nvfp4(np.vstack([truth, 8 * truth]))
    own = {name: part[:96] if part.ndim == 2 else part for name, part in stored.parts.items()}
    assert judge(replace(stored, parts=own), truth).ok


def test_a_mask_leaves_out_faults_but_not_the_scales(judge):
    truth = weight_of((96, 256))
    kept = abs(truth) < 0.04
    kept[5] = False
    wrong = truth.copy()
    wrong[5] *= -1
    assert judge(q.gptq(wrong), truth, mask=kept).ok
    wrong[6] *= -1
    assert not judge(q.gptq(wrong), truth, mask=kept).ok


TWO_SIDES = {
    "gptq": q.gptq,
    "awq": partial(q.awq, group=128),
    "reordered": partial(q.gptq, symmetric=False, reorder=True),
    "nf4": q.bitsandbytes_4bit,
    "nvfp4": q.compressed_nvfp4,
    "fp8": q.tiled_fp8,
    "int8": q.bitsandbytes_int8,
}


@pytest.mark.parametrize("first", TWO_SIDES)
def test_two_encodings_agree_but_not_after_shrinkage(first, tmp_path):
    def saved(kind, values, name):
        stored = TWO_SIDES[kind](values)
        return save_checkpoint(tmp_path / name, {"up": stored}, stored.config)

    truth = weight_of((256, 512))
    right, shrunk = saved(first, truth, "right"), saved(first, 0.92 * truth, "shrunk")
    for second in TWO_SIDES.keys() - {first}:
        other = saved(second, truth, "other")
        assert tolera.diff(right, other).ok, second
        assert not tolera.diff(shrunk, other).ok and not tolera.diff(other, shrunk).ok, second


def test_other_weights_excuse_no_noise(tmp_path):
    """Alone, this weight might have been calibrated."""
    truths = {f"layers.{i}.up": weight_of((96, 256), i) for i in range(4)}
    stored = {name: q.gptq(truth) for name, truth in truths.items()}
    stored["layers.2.up"] = q.gptq(truths["layers.2.up"] + 0.006 * np.random.default_rng(9).standard_normal((96, 256)))
    model = save_checkpoint(tmp_path / "model", stored, stored["layers.0.up"].config)
    report = tolera.diff(
        model, save_safetensors(tmp_path / "t.safetensors", {f"{n}.weight": t for n, t in truths.items()})
    )
    assert [tensor.name for tensor in report.tensors if not tensor.ok] == ["layers.2.up.weight"]
