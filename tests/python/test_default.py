"""With no criterion given, a pass means right and a failure means wrong."""

import warnings

import numpy as np
import pytest
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e5m2, float8_e8m0fnu

import tolera

USUAL = {np.float64: (1e-7, 1e-7), np.float32: (1.3e-6, 1e-5), np.float16: (1e-3, 1e-5), bfloat16: (1.6e-2, 1e-5)}
NARROW = [np.float16, bfloat16]


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def changed(values, where, new):
    values = values.copy()
    values[where] = new
    return values


def passes(actual, expected, **options):
    """By the report, and by the shorter way that assert_close takes."""
    report = tolera.compare(actual, expected, **options)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tolera.assert_close(actual, expected, **options)
    except AssertionError:
        assert not report.ok
        return False
    assert report.ok
    return True


def caveats(actual, expected, **options):
    report = tolera.compare(actual, expected, **options)
    assert report.ok, report
    return [caveat.kind for caveat in report.caveats]


def truncated(values, dtype):
    nearest = values.astype(dtype)
    return np.where(abs(nearest.astype("f8")) > abs(values), np.nextafter(nearest, np.zeros_like(nearest)), nearest)


# Right results


@pytest.mark.parametrize("dtype", [np.float64, np.float32, *NARROW, float8_e4m3fn])
@pytest.mark.parametrize("scale", [2.0**-7, 2.0**-2])
def test_a_product_passes_against_its_truth_and_against_another_order(dtype, scale):
    x, w = (normal(64, 4096) * scale).astype("f4"), normal(4096, 64, seed=1).astype("f4")
    if dtype is np.float64:
        x, w = x / np.float64(3), w / np.float64(3)
    in_parts = x[:, :2048] @ w[:2048] + x[:, 2048:] @ w[2048:]
    assert caveats((x @ w).astype(dtype), x.astype("f8") @ w.astype("f8")) == []
    assert caveats((x @ w).astype(dtype), in_parts.astype(dtype)) == []
    assert caveats(x.astype("f8") @ w.astype("f8"), (x @ w).astype(dtype)) == []


@pytest.mark.parametrize("dtype", USUAL)
@pytest.mark.parametrize("scale", [2.0**-6, 1, 2.0**10])
@pytest.mark.parametrize("shape", [(), (5,), (3000,), (64, 256), (300, 400)])
def test_an_error_without_a_pattern_passes_within_the_usual_tolerance(shape, scale, dtype):
    rtol, atol = USUAL[dtype]
    expected = np.asarray(normal(*shape) * scale).astype(dtype).astype("f8")
    allowed = rtol * abs(expected) + atol * np.sqrt(np.mean(expected**2))
    actual = (expected + 0.9 * allowed * np.random.default_rng(1).uniform(-1, 1, shape)).astype(dtype)
    actual = np.where(abs(actual.astype("f8") - expected) <= 0.9 * allowed, actual, expected.astype(dtype))
    assert passes(actual, expected.astype(dtype))
    assert not passes((expected + 100 * allowed).astype(dtype), expected.astype(dtype))


def test_two_algorithms_in_f64_agree():
    a, b = normal(200, 200) + 3, normal(200, 8, seed=1)
    assert caveats(np.linalg.inv(a) @ b, np.linalg.solve(a, b)) == []
    assert caveats(np.linalg.eigvalsh(a @ a.T)[::-1] ** 0.5, np.linalg.svd(a, compute_uv=False)) == []


@pytest.mark.parametrize("size", [3, 64, 400])
def test_what_rounding_leaves_beside_large_values_passes(size):
    q = np.linalg.qr(normal(size, size))[0].astype("f4")
    assert passes(q @ q.T, q.astype("f8") @ q.T.astype("f8"))
    assert passes(q @ q.T, np.eye(size, dtype="f4"))
    tone = np.sin(2 * np.pi * np.arange(size) / size).astype("f4")
    waves = np.exp(-2j * np.pi * np.outer(np.arange(size), np.arange(size)) / size)
    assert passes(waves.astype("c8") @ tone, waves @ tone)


@pytest.mark.parametrize("count", [100, 1000, 100_000])
def test_a_function_on_a_grid_may_lose_its_tail(count):
    x = np.linspace(-30, 30, count)
    assert passes((1 + np.tanh(x.astype("f4") / 2)) / 2, 1 / (1 + np.exp(-x)))
    assert passes(np.log(1 + np.exp(x.astype("f4"))), np.logaddexp(x, 0))


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (0.1 + 0.2, 0.3),
        (2**0.5 * 2**0.5, 2),
        (2, 2**0.5 * 2**0.5),
        (np.float32(0.1), 0.1),
        (np.float32(1e-30), 1e-30),
        ([1 + 1e-9, 2.0, 1e-12], [1.0, 2.0, 0.0]),
        ([np.cos(np.pi / 2), 1.0], [0, 1]),
        (np.full(100, 0.1, "f4"), np.full(100, 0.1).astype(bfloat16)),
    ],
)
def test_scalars_and_short_lists_pass(actual, expected):
    assert caveats(actual, expected) == []


@pytest.mark.parametrize("dtype", USUAL)
def test_a_residual_is_held_to_the_absolute_tolerance(dtype):
    atol, zeros = USUAL[dtype][1], np.zeros((300, 400), dtype)
    residual = (atol / 10 * normal(300, 400)).astype(dtype)
    assert caveats(residual, zeros) == []
    (tensor,) = tolera.compare(changed(residual, 7, 3 * atol), zeros).tensors
    assert (tensor.ok, tensor.criterion, tensor.atol, tensor.mismatches) == (False, "tolerance", atol, 400)
    assert not passes(changed(residual, (1, 1), np.nan), zeros)


# Wrong results

FAULTS = {
    "zeroed": lambda x: 0 * x,
    "negated": lambda x: -x,
    "scaled": lambda x: 1.3 * x,
    "unrelated": lambda x: np.flip(x),
    "half zeroed": lambda x: changed(x, np.s_[: len(x) // 2], 0),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("shape", [(4,), (1000,), (200, 256)])
@pytest.mark.parametrize(
    ("dtype", "size"), [("f8", 1e-9), ("f8", 1e-200), ("f4", 1e-6), ("f4", 1e-30), (bfloat16, 1e-8), ("f2", 4e-6)]
)
def test_small_values_that_are_wrong_fail(dtype, size, shape, fault):
    expected = normal(*shape) * size
    assert not passes(FAULTS[fault](expected).astype(dtype), expected.astype(dtype))
    assert not passes(FAULTS[fault](expected).astype(dtype), expected)


def test_a_failure_of_small_values_says_what_atol_is_for():
    small = 1e-7 * normal(64, 64).astype("f4")
    assert "atol is for values that would be zero without rounding" in str(tolera.compare(-small, small))
    assert "zero without rounding" not in str(tolera.compare(-1e7 * small, 1e7 * small))
    assert passes(-small, small, atol=1e-5)


@pytest.mark.parametrize("expected_is_rounded", [False, True])
@pytest.mark.parametrize("shape", [(4000,), (16, 250), (64, 256), (600, 700)])
@pytest.mark.parametrize("dtype", NARROW)
def test_a_factor_or_a_truncation_fails_within_the_usual_tolerance(dtype, shape, expected_is_rounded):
    truth, step = normal(*shape), float(np.spacing(np.ones(1, dtype))[0])
    expected = truth.astype(dtype) if expected_is_rounded else truth
    assert passes(truth.astype(dtype), expected)
    assert not passes(truncated(truth, dtype), expected)
    for steps in -1.3, -0.5, 0.5, 1.3:
        assert not passes((truth * (1 + steps * step)).astype(dtype), expected)


@pytest.mark.parametrize("fill", [-1e4, -8192, -np.inf])
def test_a_truncation_beside_a_fill_fails(fill):
    scores = np.where(np.arange(128) < 96, normal(128, 128), fill)
    assert not passes(truncated(scores, bfloat16), scores.astype(bfloat16))


@pytest.mark.parametrize("place", [np.s_[9], np.s_[:, 9]])
def test_one_line_that_is_scaled_within_the_usual_tolerance_fails(place):
    truth = normal(128, 256)
    assert not passes(changed(truth, place, 1.012 * truth[place]).astype(bfloat16), truth)


@pytest.mark.parametrize("dtype", [np.float32, bfloat16])
@pytest.mark.parametrize("fill", [-1e4, -1e9, 1e9, -3e38])
@pytest.mark.parametrize("size", [64, 600])
def test_a_fill_does_not_widen_the_tolerance(size, fill, dtype):
    def masked(scores):
        return np.where(np.tri(size, dtype=bool), scores, fill)

    scores = normal(size, size)
    assert passes(masked(scores).astype(dtype), masked(scores))
    assert not passes(masked(scores + 0.05 * normal(size, size, seed=1)).astype(dtype), masked(scores))


@pytest.mark.parametrize("dtype", [np.float64, np.float32, *NARROW])
def test_a_large_number_excuses_no_small_one(dtype):
    assert not passes(np.array([6e4, 0.002], dtype), np.array([6e4, 0.001], dtype))
    assert not passes(np.array([6e4, 6e4, 0.5], dtype), np.array([6e4, 6e4, 0], dtype))
    spread = np.exp(4 * normal(50, 100)).clip(1e-3, 6e4)
    place = np.unravel_index(np.argsort(spread, axis=None)[4500], spread.shape)
    report = tolera.compare(changed(spread, place, 1.5 * spread[place]).astype(dtype), spread)
    assert not report.ok
    assert report.tensors[0].first[0]["index"] == list(place)


@pytest.mark.parametrize(("dtype", "large"), [("f4", 1e7), ("f8", 1e9)])
@pytest.mark.parametrize("fault", [np.flip, lambda x: x + 1, lambda x: changed(x, 5, 20)])
def test_a_large_column_excuses_no_other(fault, dtype, large):
    table = (normal(200, 4) * [large, 1, 1, 1]).astype(dtype)
    assert not passes(changed(table, np.s_[:, 2], fault(table[:, 2])), table)


@pytest.mark.parametrize("dtype", [np.float32, bfloat16])
@pytest.mark.parametrize(("shape", "place"), [((64, 256), np.s_[3]), ((256, 64), np.s_[:, 3]), ((4096,), np.s_[:512])])
def test_a_small_line_of_unrelated_values_fails(shape, place, dtype):
    truth = changed(normal(*shape), place, 1e-6 * normal(*shape)[place])
    assert not passes(changed(truth, place, 1e-6 * normal(*shape, seed=1)[place]).astype(dtype), truth)


@pytest.mark.parametrize("factor", [0, -1, 2])
def test_a_small_block_that_is_scaled_fails(factor):
    place = np.s_[64:128, 32:96]
    truth = changed(normal(256, 256), place, 1e-3 * normal(64, 64))
    assert not passes(changed(truth, place, factor * truth[place]).astype(bfloat16), truth)


def test_whole_numbers_in_floats_must_be_the_same():
    ids = np.random.default_rng(0).integers(0, 250_000, (8, 128)).astype("f4")
    assert not passes(ids + 1, ids)
    assert not passes(changed(ids, (2, 3), ids[2, 3] + 1), ids)
    assert passes(np.sqrt(ids) ** 2, ids)


@pytest.mark.parametrize("dtype", NARROW)
def test_a_few_values_in_16_bits_may_be_only_a_few_steps_off(dtype):
    step = float(np.spacing(np.ones(1, dtype))[0])
    for expected in np.array(2.0), np.array([2.3, 1.7]):
        assert passes((expected * (1 + 0.9 * step)).astype(dtype), expected.astype(dtype))
        assert not passes((expected * (1 + 4.2 * step)).astype(dtype), expected.astype(dtype))


def test_zeros_of_a_structure_must_stay_zero():
    dense = normal(64, 256)
    for kept in np.arange(64)[:, None] < 48, normal(64, 256, seed=1) > 0:
        assert not passes(np.where(kept, dense, 0.002 * dense).astype(bfloat16), dense * kept)
    rough = dense + 0.001 * normal(64, 256, seed=1)
    assert passes(np.maximum(rough, 0).astype(bfloat16), np.maximum(dense, 0))


def test_an_allowance_for_outliers_brings_no_absolute_tolerance():
    small = (1e-6 * normal(64, 64)).astype("f4")
    assert not passes(1.3 * small, small, max_mismatch=3)
    assert passes(changed(small, (1, 1), 0), small, max_mismatch=3)


@pytest.mark.parametrize("dtype", [float8_e4m3fn, float8_e5m2])
def test_one_wrong_value_in_8_bits_fails(dtype):
    expected = changed(normal(64, 256), (3, 4), 2).astype(dtype)
    assert not passes(changed(expected, (3, 4), 5), expected)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (np.float32(2**24), 2**24 + 1),
        (np.arange(40000, 40064).astype("f2"), np.arange(40000, 40064)),
        (np.zeros(3, int), np.full(3, 1e-9)),
        (np.array([1, 4], float8_e8m0fnu), np.array([1, 2], float8_e8m0fnu)),
    ],
)
def test_integers_and_powers_of_two_are_exact(actual, expected):
    assert not passes(actual, expected)


@pytest.mark.parametrize("criterion", ["default", "noise", "baseline"])
@pytest.mark.parametrize(
    ("truth", "said"),
    [
        (normal(64, 64) * 1e-9, "actual is all zero"),
        (normal(64, 64) * 1.5e-8, "values are lost to rounding"),
        (changed(normal(64, 64), (1, 2), 1e5), "infinite"),
    ],
)
def test_values_that_the_dtype_cannot_hold_fail(truth, said, criterion):
    with np.errstate(over="ignore"):
        actual = truth.astype("f2")
    options = {"default": {}, "noise": {"noise": True}, "baseline": {"baseline": actual.copy()}}[criterion]
    report = tolera.compare(actual, truth, **options)
    assert not report.ok
    assert said in str(report) or report.tensors[0].nonfinite_mismatches == 1


def test_a_slack_moves_the_limits_both_ways():
    truth = normal(64, 256)
    rough = (truth + 0.006 * normal(64, 256, seed=1)).astype(bfloat16)
    assert not passes(rough, truth) and passes(rough, truth, slack=3)
    assert not passes(truth.astype(bfloat16), truth, slack=0.2)


# What is said


@pytest.mark.parametrize(("dtype", "step"), [(bfloat16, 0.002), (np.float32, 4e-6)])
def test_error_that_only_accumulates_gets_advice_and_no_start(dtype, step):
    truth = {f"layers.{i}.out": normal(32, 128, seed=i) for i in range(24)}
    drift = np.cumsum(step * normal(24, 32, 128, seed=99), axis=0)
    actual = {name: (values + drift[i]).astype(dtype) for i, (name, values) in enumerate(truth.items())}
    report = tolera.compare(actual, truth)
    assert (report.ok, report.first_jump) == (False, None)
    assert all(word in str(report) for word in ("chain of steps", "baseline", "check_kernel", "replay"))

    for name in list(truth)[10:]:
        actual[name] = (actual[name] + 0.2 * normal(32, 128, seed=7)).astype(dtype)
    report = tolera.compare(actual, truth)
    assert report.first_jump == "layers.10.out"
    assert "chain of steps" not in str(report)


@pytest.mark.parametrize(("dtype", "factor"), [(bfloat16, 1.3), (np.float16, 1.04), (np.float32, 1.002)])
@pytest.mark.parametrize("shape", [(8, 64), (256, 512)])
def test_one_element_that_is_far_off_is_not_called_modest(dtype, factor, shape):
    truth = changed(normal(*shape), (3, 5), 1.5)
    report = tolera.compare(changed(truth, (3, 5), 1.5 * factor).astype(dtype), truth)
    assert not report.ok
    (hint,) = report.hints
    assert hint.startswith("the worst element is much further off")


@pytest.mark.parametrize("options", [{}, {"noise": True}, {"rounded": True}, {"max_rel_l2": 0.4}])
def test_variation_that_rounding_has_erased_is_a_caveat(options):
    offset, small = 1000 + 0.1 * normal(64, 64), 0.002 * normal(64, 64)
    assert caveats(offset.astype(bfloat16), offset, **options) == ["erased"]
    assert caveats(small.astype(float8_e4m3fn), small, **options) == ["erased"]
    for plain in np.full((64, 64), 0.1), 0.1 * np.sign(small), 1 + 0.1 * normal(64, 64), 0.1 + 1e-17 * normal(64, 64):
        assert caveats(plain.astype(bfloat16), plain, **options) == []


def test_nothing_but_infinities_is_a_caveat():
    infinite, mask = np.full(8, np.inf), np.where(np.tri(8), 0, -np.inf)
    assert caveats(infinite, infinite) == ["nothing_compared"]
    assert caveats(mask, mask) == []


@pytest.mark.parametrize("options", [{}, {"atol": 1e-3}])
@pytest.mark.parametrize(
    ("shape", "is_doubtful"), [((4, 32), True), ((4, 32, 32, 8), True), ((4, 32, 8), False), ((4, 32, 2, 8), False)]
)
def test_differences_under_a_mask_that_may_fit_by_chance_are_a_caveat(shape, is_doubtful, options):
    mask = np.arange(32)[None].repeat(4, 0) < 20
    expected = {"hidden": normal(4, 32, 16), "other": normal(*shape)}
    assert caveats(expected, expected, mask=mask, **options) == []
    actual = {name: changed(values, np.s_[:, 20:], np.nan) for name, values in expected.items()}
    assert caveats(actual, expected, mask=mask, **options) == ["masked"] * is_doubtful


def test_a_row_of_logits_far_beyond_the_limit_is_a_caveat():
    expected = 3 * normal(2048, 100)
    near = expected + 0.05 * normal(2048, 100, seed=1)
    assert caveats(near, expected, logits="*", max_kl=0.01) == []
    assert caveats(changed(near, 5, near[6]), expected, logits="*", max_kl=0.01) == ["outlier_row"]


@pytest.mark.parametrize(("dtype", "name"), [(bfloat16, "bf16"), (np.float16, "f16"), (np.float32, None)])
def test_a_result_that_was_widened_for_saving_gets_a_hint(dtype, name):
    truth, noise = np.random.default_rng(0).standard_normal((2, 64, 64))
    actual = (truth + 3e-4 * noise).astype(dtype).astype(np.float32)
    report = tolera.compare(actual, truth.astype(np.float32))
    assert not report.ok
    hints = [hint for hint in report.to_dict()["hints"] if "widened" in hint]
    assert hints == ([f"if actual was computed in {name} and then widened, give computed_in='{name}'"] if name else [])


def test_an_overflow_is_no_sign_of_widening():
    report = tolera.compare(np.full(64, np.inf, np.float32), np.linspace(1e20, 2e20, 64))
    assert "widened" not in str(report)
