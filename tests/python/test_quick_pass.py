"""A result may pass without being scored, but never one that scoring would fail."""

import os
import warnings

import numpy as np
import pytest
from ml_dtypes import bfloat16, finfo

import tolera

DRAWS = 3 * int(os.environ.get("TOLERA_TEST_PERCENT", "100"))
SHAPES = [(4099,), (130, 203), (16, 5000), (3001, 17), (6, 700), (19, 33, 40), (2, 17, 20, 48), (300, 5)]
PAIRS = [
    (np.float32,) * 2,
    (np.float32, np.float64),
    (bfloat16,) * 2,
    (bfloat16, np.float32),
    (np.float16,) * 2,
    (np.float64,) * 2,
]


def part_of(shape, rng):
    """A line along any axis, a slice, a piece of a row, a half, or scattered elements."""
    chosen = np.zeros(shape, bool)
    index = [int(rng.integers(size)) for size in shape]
    axis, kind = int(rng.integers(len(shape))), rng.integers(5)
    if kind == 0:
        index[axis] = slice(None)
    elif kind == 1:
        index = [own if other == axis else slice(None) for other, own in enumerate(index)]
    elif kind == 2:
        index[-1] = slice(index[-1] // 16 * 16, index[-1] // 16 * 16 + int(rng.choice([16, 32, 128])))
    elif kind == 3:
        index = [slice(shape[axis] // 2) if other == axis else slice(None) for other in range(len(shape))]
    else:
        return rng.random(shape) < rng.choice([0.001, 0.2, 0.6, 0.95])
    chosen[tuple(index)] = True
    return chosen


def drawn(rng, dtypes):
    """Results whose noise is that of a sum in f32, with something special about a part of them."""
    shape = SHAPES[rng.integers(len(SHAPES))]
    size = rng.choice([1e-2, 1, 30, 1000])
    truth = size * rng.standard_normal(shape)
    part = part_of(shape, rng)
    truth[part] *= rng.choice([1, 1, 1e-2, 1e-4, 1e-6, 1e-7, 0])
    actual = truth + size * rng.choice([0, 1e-7, 5e-7, 1.5e-6]) * rng.standard_normal(shape) * ~part
    epsilon = float(finfo(dtypes[0]).eps)
    fault = rng.integers(6)
    if fault == 1:
        actual[part] *= rng.choice([0, -1, 1.01, 1.0003, 1 + 0.7 * epsilon, 1 - 1.4 * epsilon])
    elif fault == 2:
        actual[part] += size * rng.choice([1e-6, 3e-6, 1e-5, 1e-3]) * rng.standard_normal(part.sum())
    elif fault == 3:
        actual *= 1 + epsilon * rng.choice([0.1, 0.3, 0.6])
    if rng.random() < 0.25:
        filled = part_of(shape, rng)
        actual[filled] = truth[filled] = rng.choice([-np.inf, -6e4, -200 * size])
    with np.errstate(over="ignore"):
        return actual.astype(dtypes[0]), truth.astype(dtypes[1])


def is_asserted(actual, expected, **options):
    try:
        tolera.assert_close(actual, expected, diagnose=False, **options)
    except AssertionError:
        return False
    return True


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtypes", PAIRS)
@pytest.mark.parametrize("options", [{}, {"noise": True}])
def test_assert_close_and_compare_agree(dtypes, options):
    verdicts = []
    for seed in range(DRAWS):
        actual, expected = drawn(np.random.default_rng(seed), dtypes)
        verdicts.append(tolera.compare(actual, expected, diagnose=False, **options).ok)
        assert is_asserted(actual, expected, **options) == verdicts[-1], seed
    assert 0.05 < np.mean(verdicts) < 0.95


def verdict_and_caveats(actual, expected, baseline):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return is_asserted(actual, expected, baseline=baseline), bool(caught)


@pytest.mark.parametrize("dtypes", PAIRS)
def test_assert_close_and_compare_agree_with_a_baseline(dtypes):
    verdicts = []
    for seed in range(DRAWS // 2):
        drawn_run, expected = drawn(np.random.default_rng(seed), dtypes)
        right_run = expected.astype(dtypes[0])
        for actual, baseline in ((drawn_run, right_run), (right_run, drawn_run), (drawn_run, drawn_run.copy())):
            report = tolera.compare(actual, expected, baseline=baseline, diagnose=False)
            verdicts.append(report.ok)
            assert verdict_and_caveats(actual, expected, baseline) == (report.ok, report.ok and bool(report.caveats)), (
                seed
            )
    assert 0.05 < np.mean(verdicts) < 0.98


@pytest.mark.parametrize("dtype", [bfloat16, np.float16])
def test_errors_of_two_steps_pass_unscored_only_if_scoring_passes_them(dtype):
    epsilon = float(finfo(dtype).eps)
    seen = set()
    for seed in range(DRAWS):
        rng = np.random.default_rng(seed)
        shape = SHAPES[rng.integers(len(SHAPES))]
        truth = rng.choice([-1, 1], shape) * rng.uniform(rng.choice([0.1, 1, 1.9]), 2, shape)
        part = part_of(shape, rng)
        truth[part] *= rng.choice([1, 1 / 4, 1 / 64])
        factors = rng.uniform(-0.52, 0.52, shape)
        factors[part] = rng.choice([0, 1]) * factors[part] + rng.choice([0, 0.2, -0.5, 0.7, 1])
        actual, expected = (truth * (1 + epsilon * factors)).astype(dtype), truth.astype(dtype)
        report = tolera.compare(actual, expected, diagnose=False)
        if report.tensors[0].max_ulp != 2:
            continue
        seen.add((report.ok, bool(report.tensors[0].gates)))
        if report.tensors[0].gates:
            continue
        # A zero that is slightly off is harmless, but no clear pass.
        actual.flat[0], expected.flat[0] = np.abs(truth).min() * epsilon / 16, 0
        scored = tolera.compare(actual, expected, diagnose=False)
        assert scored.ok and scored.tensors[0].gates, seed
    assert {(True, False), (False, True)} <= seen


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("shape", [(0,), (0, 0), (0, 5), (5, 0, 0), (0, 0, 20, 5)])
def test_empty_tensors_pass(shape):
    empty = np.zeros(shape, np.float32)
    for options in ({}, {"noise": True}, {"baseline": empty.copy()}):
        assert is_asserted(empty, empty.copy(), **options)


def test_tiny_values_that_are_flushed_in_f64_fail():
    expected = np.log1p(np.exp(10 * np.random.default_rng(0).standard_normal((64, 64))))
    assert not is_asserted(np.where(expected < 1e-9, 0, expected), expected)


@pytest.mark.parametrize("tile", range(16))
def test_small_values_that_are_lost_between_large_ones_fail_in_any_tile(tile):
    rng = np.random.default_rng(tile)
    expected = (1000 * rng.standard_normal((512, 512))).astype(np.float32)
    is_small = np.zeros(expected.shape, bool)
    is_small[tile // 4 * 128 :, tile % 4 * 128 :][:128, :128] = np.indices((128, 128)).sum(0) % 4 > 0
    expected[is_small] *= 1e-6
    assert not is_asserted(np.where(is_small, 0, expected), expected)


def test_a_small_line_in_a_narrow_tile_at_the_edge_fails():
    expected = np.random.default_rng(0).standard_normal((40, 40, 40)).astype(np.float32)
    expected[3, 32:, 3] *= 1e-7
    actual = expected.copy()
    actual[3, 32:, 3] = 0
    assert not is_asserted(actual, expected, noise=True)


@pytest.mark.parametrize("padding", [0, -np.inf])
def test_a_bias_of_the_small_rows_fails_beside_padding_and_noisy_large_rows(padding):
    rng = np.random.default_rng(0)
    truth = rng.standard_normal((4096, 256))
    truth[:16] *= 30
    truth[512:] = padding
    factors = np.full(truth.shape, 0.3)
    factors[:16] = rng.uniform(-0.4, 0.4, (16, 256))
    actual, expected = (truth * (1 + factors / 128)).astype(bfloat16), truth.astype(bfloat16)
    assert not tolera.compare(actual, expected).ok
    assert not is_asserted(actual, expected)


def test_tiny_values_in_f64_may_have_the_noise_of_the_large_ones_but_a_tiny_row_may_not():
    x = 30 * np.random.default_rng(0).standard_normal((256, 256))
    expected = 1 / (1 + np.exp(-x))
    assert tolera.compare(0.5 + 0.5 * np.tanh(x / 2), expected, noise=True).ok
    expected[5] = 1e-30 * x[5]
    for wrong in (0, -expected[5], expected[5, ::-1]):
        actual = expected.copy()
        actual[5] = wrong
        assert not tolera.compare(actual, expected, noise=True).ok


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("at", [0, 20, -1])
def test_a_small_line_that_is_zeroed_fails_along_every_axis_and_at_every_edge(axis, at):
    rng = np.random.default_rng(0)
    truth = rng.standard_normal((33, 33, 4099))
    line = tuple(slice(None) if other == axis else at for other in range(3))
    truth[line] *= 1e-7
    expected = truth.astype(np.float32)
    actual = (truth + 2e-7 * rng.standard_normal(truth.shape)).astype(np.float32)
    actual[line] = expected[line]
    assert is_asserted(actual, expected)
    actual[line] = 0
    assert not is_asserted(actual, expected)
