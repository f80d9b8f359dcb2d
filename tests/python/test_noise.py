"""The verdict that needs no tolerance: noise, baseline, computed_in and slack."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from kernel_corpus import BF16, BUGS, cases, truncated
from ml_dtypes import float8_e4m3fn, float8_e5m2

import tolera


@pytest.fixture
def truth():
    return np.random.default_rng(0).standard_normal((64, 200))


def noisy(truth, size, seed, dtype=BF16):
    return (truth + size * np.random.default_rng(seed).standard_normal(truth.shape)).astype(dtype)


def failed_gates(actual, truth, **options):
    return [gate.figure for gate in tolera.compare(actual, truth, **options).tensors[0].gates if not gate.ok]


def test_correct_kernels_pass_and_bugs_fail():
    failed, total = Counter(), Counter()
    for case in cases([0]):
        rules = {"baseline": case.baseline} | ({} if "acc16" in case.name else {"noise": True})
        for rule, value in rules.items():
            key = rule, BUGS.get(case.cause, "correct")
            total[key] += 1
            failed[key] += not tolera.compare(case.actual, case.truth, diagnose=False, **{rule: value})
    # One seed of `make bench-verdicts`, with room for its smaller sample.
    for rule in ("baseline", "noise"):
        assert failed[rule, "correct"] == 0
        for kind, least in (("logic", 0.93), ("local", 0.92), ("precision", 0.6)):
            assert failed[rule, kind] >= least * total[rule, kind], (rule, kind)


def test_the_figures_are_those_of_the_manual(truth):
    truth *= np.linspace(1, 1.5, 64)[:, None]  # so that the rows differ more than the columns
    actual, baseline = noisy(truth, 0.01, 1), noisy(truth, 0.01, 2)
    error = actual.astype(float) - truth
    own = np.maximum((baseline.astype(float) - truth) ** 2, (2.0 ** (np.floor(np.log2(np.abs(truth))) - 7)) ** 2 / 12)
    rows = own.mean(1, keepdims=True)
    median = partial(np.quantile, q=0.5, method="lower")
    shared = np.maximum(rows, median(rows)) * np.maximum((own / rows).mean(0), 1)
    by_value = median(rows) / median((truth**2).mean(1)) * truth**2 / 4
    squares = error**2 / np.maximum.reduce([own, shared, by_value])
    blocks = [squares[i : i + 16, j : j + 16] for i in range(0, 64, 16) for j in range(0, 200, 16)]

    def limit(count, tries, lines=1):
        x = np.log(tries / 1e-4) / min(count / 2.5, 32 * lines)
        return 1.75 * np.sqrt(1 + 2 * np.sqrt(x) + 2 * x)

    parts = [(np.sqrt(part.mean()), 1.25 * limit(part.size, truth.size)) for part in [*squares, *squares.T, *blocks]]
    figures = [
        (np.sqrt(squares.mean()), limit(truth.size, 1, 64)),
        max(parts, key=lambda part: part[0] / part[1]),
        (np.sqrt(squares.max()), limit(1, truth.size)),
    ]
    found = tolera.compare(actual, truth, baseline=baseline).tensors[0]
    assert (found.criterion, found.rtol, found.mismatches) == ("noise", None, 0)
    # Medians are right to 3%.
    assert [(gate.value, gate.limit) for gate in found.gates[:3]] == [pytest.approx(own, rel=0.015) for own in figures]
    assert [found.noise[gate.figure] for gate in found.gates] == [gate.value for gate in found.gates]
    assert found.sqnr_db == pytest.approx(10 * np.log10((truth**2).sum() / (error**2).sum()))


@pytest.mark.parametrize("dtype", [float8_e4m3fn, float8_e5m2, BF16, np.float16, np.float32, np.float64, np.complex64])
@pytest.mark.parametrize("shape", [(), (3,), (5000,), (40, 3, 3, 3), (2, 50, 70), (2, 300_000)])
def test_every_float_dtype_and_shape(dtype, shape):
    truth = np.array(np.random.default_rng(1).uniform(1, 2, shape) * (1 + 2j if dtype == np.complex64 else 1))
    actual = truth.astype(dtype)
    assert tolera.compare(actual, truth, noise=True, strict=True)
    actual.flat[-1] *= -4
    report = tolera.compare(actual, truth, noise=True)
    assert not report
    assert report.tensors[0].first[0]["index"] == [size - 1 for size in shape]


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_extreme_sizes(truth, scale):
    assert tolera.compare(truth * scale * (1 + 2e-16), truth * scale, noise=True)
    assert not tolera.compare(truth * scale * (1 + 1e-9), truth * scale, noise=True)


def figures_of(actual, truth, baseline, **options):
    tensor = tolera.compare(actual, truth, baseline=baseline, diagnose=False, **options).tensors[0]
    return [tensor.ok, tensor.mismatches, *(gate.value for gate in tensor.gates)]


@pytest.mark.parametrize("scale", [2.0**-70, 2.0**-35, 2.0**60])
@pytest.mark.parametrize("fault", ["none", "element", "huge", "nan", "zero row", "tiny row", "tiny column", "mask"])
def test_a_power_of_two_changes_no_figure(truth, scale, fault):
    actual, baseline = (noisy(truth, 0.01, seed).astype(float) for seed in (1, 2))
    truth = truth.astype(np.float32).astype(float)
    actual[3, 5] += {"element": 1, "huge": 2.0**66, "nan": np.nan}.get(fault, 0)
    for side in (actual, truth, baseline):
        side[7] *= {"zero row": 0, "tiny row": 2.0**-45}.get(fault, 1)
        side[:, 9] *= 2.0**-45 if fault == "tiny column" else 1
    options = {"mask": np.arange(64) % 3} if fault == "mask" else {}

    def at(size):
        return figures_of((actual * size).astype(BF16), truth * size, (baseline * size).astype(BF16), **options)

    assert at(1) == pytest.approx(at(scale), rel=1e-4, abs=1e-5)
    assert at(1)[0] == (fault not in ("element", "huge", "nan"))


def test_a_tiny_error_shows_where_the_truth_is_zero():
    assert not tolera.compare(np.full((4, 64), 1e-30, BF16), np.zeros((4, 64), np.float32), noise=True)


def test_the_layout_changes_nothing(truth):
    actual = noisy(truth, 0.002, 1)
    dense = tolera.compare(actual, truth, noise=True).tensors[0].noise
    assert tolera.compare(np.asfortranarray(actual), truth[::-1].copy()[::-1], noise=True).tensors[0].noise == dense


@pytest.mark.parametrize("dtype", [float8_e4m3fn, BF16, np.float32, np.float64])
@pytest.mark.parametrize("width", range(2, 17))
def test_short_rows_give_the_figures_of_their_transpose(width, dtype):
    truth = np.random.default_rng(0).standard_normal((203, width))
    sides = [noisy(truth, 0.01, 1, dtype), truth, noisy(truth, 0.01, 2, dtype)]
    assert figures_of(*sides) == pytest.approx(figures_of(*(side.T.copy() for side in sides)), rel=1e-4)


@pytest.mark.parametrize("dtype", [BF16, np.float16])
@pytest.mark.parametrize("size", [1e-39, 1e-60])
def test_a_row_of_the_truth_that_f32_cannot_hold_is_not_taken_for_zeros(truth, size, dtype):
    truth[7] *= size
    actual = truth.astype(dtype)
    assert tolera.compare(actual, truth, noise=True)
    actual[7] = 1e-3
    assert not tolera.compare(actual, truth, noise=True)


def test_each_gate_catches_its_kind(truth):
    column, element = truth.copy(), truth.copy()
    column[:, 7] += 0.01
    element[5, 9] += 0.045
    assert "whole" in failed_gates(noisy(truth, 0.008, 1), truth, noise=True)
    assert failed_gates(column.astype(BF16), truth, baseline=truth.astype(BF16)) == ["block"]
    assert failed_gates(element.astype(BF16), truth, baseline=truth.astype(BF16)) == ["element"]
    assert failed_gates(truncated(truth, BF16), truth, noise=True) == ["bias"]
    assert tolera.compare(noisy(truth, 0.008, 1), truth, noise=True, slack=3)


def test_a_failure_is_located_among_the_noise(truth):
    actual = noisy(truth, 0.02, 1)
    actual[:, 192:] = 0
    tensor = tolera.compare(actual, truth, baseline=noisy(truth, 0.02, 2)).tensors[0]
    assert {"kind": "region", "ranges": [[0, 64], [192, 200]]}.items() <= tensor.patterns[0].items()


def test_widened_values_are_judged_as_computed(truth):
    widened = truth.astype(BF16).astype(np.float32)
    assert not tolera.compare(widened, truth, noise=True)
    assert tolera.compare(widened, truth, noise=True, computed_in="bf16")
    assert tolera.compare(widened, truth, computed_in=BF16).tensors[0].rtol == 1.6e-2
    # The allowance for the order of a sum in f32 does not multiply so noisy a baseline.
    assert not tolera.compare(noisy(truth, 0.02, 1, np.float32), truth, baseline=widened)


def changed(values, where, value):
    values = values.copy()
    values[where] = value
    return values


BAD_RUNS = {
    "zeros": np.zeros_like,
    "NaN": lambda t: np.full_like(t, np.nan),
    "one NaN": lambda t: changed(t, (3, 4), np.nan),
    "infinite": lambda t: np.full_like(t, np.inf),
    "tail": lambda t: changed(t, np.s_[:, 192:], 0),
    "row": lambda t: changed(t, 9, 1.03 * t[9]),
    "element": lambda t: changed(t, (3, 4), t[3, 4] + 0.3),
    "scale": lambda t: 1.1 * t,
    "negated": np.negative,
}


@pytest.mark.parametrize("dtype", [BF16, np.float16, np.float32])
@pytest.mark.parametrize("spoil", BAD_RUNS.values(), ids=BAD_RUNS)
def test_a_bad_baseline_buys_no_pass(truth, spoil, dtype):
    bad = spoil(truth).astype(dtype)
    report = tolera.compare(bad, truth, baseline=bad)
    assert not report
    assert "the baseline was not used" in str(report)


def test_a_baseline_without_the_tensor_buys_no_pass(truth):
    rough = noisy(truth, 0.02, 1)
    baseline = {"a": noisy(truth, 0.02, 2), "c": noisy(truth, 0.02, 2).T}
    report = tolera.compare(dict.fromkeys("abc", rough), dict.fromkeys("abc", truth), baseline=baseline)
    assert [tensor.ok for tensor in report.tensors] == [True, False, False]
    assert [caveat.tensor for caveat in report.caveats] == ["b", "c"]
    with pytest.raises(ValueError, match="baseline"):
        tolera.compare({"a": rough, "b": rough}, {"a": truth, "b": truth}, baseline={"x": rough, "y": rough})


def test_nan_and_infinity(truth):
    def passes(value, true_value, **options):
        actual = changed(truth.astype(np.float16), (0, 0), value)
        return tolera.compare(actual, changed(truth, (0, 0), true_value), **({"noise": True} | options)).ok

    assert not passes(np.inf, 1e5)
    assert passes(-np.inf, -np.inf) and passes(np.nan, np.nan, equal_nan=True)
    assert not (passes(np.inf, 1.0) or passes(-np.inf, 1e5) or passes(65504, np.inf) or passes(65504, 1e5))
    assert not (passes(np.nan, np.nan) or passes(np.nan, 1.0, equal_nan=True))
    overflowed = changed(truth.astype(np.float16), (0, 0), np.inf)
    assert not passes(np.inf, 1.0, baseline=overflowed)


def test_integers_are_exact():
    assert not tolera.compare([10**6], [10**6 + 1], baseline=[10**6])


@pytest.mark.parametrize("fill", [-1e4, -1e9, -3e38])
def test_the_fill_of_a_mask_hides_nothing(truth, fill):
    scores = np.where(np.tri(64, 200, 20, dtype=bool), truth, truth + fill)
    scores[:40] = fill
    assert tolera.compare(scores.astype(BF16), scores, noise=True)
    assert not tolera.compare(changed(scores, (50, 3), 9).astype(BF16), scores, noise=True)


@pytest.mark.parametrize("fill", [-1e4, -1e9])
def test_two_masks_that_are_added_hide_nothing(truth, fill):
    fills = fill * ~np.tri(64, 200, 20, dtype=bool) + fill * (np.arange(200) > 150)
    assert tolera.compare((truth + fills).astype(BF16), truth + fills, noise=True)
    assert not tolera.compare((truth[::-1] + fills).astype(BF16), truth + fills, noise=True)


def test_a_massive_channel_does_not_hide_the_others_in_silence(truth):
    truth[:, 5] = 30_000
    assert not tolera.compare(truth[::-1].astype(BF16), truth, noise=True, strict=True)
    assert tolera.compare(truth.astype(BF16), truth, noise=True, strict=True)


def test_a_loud_row_beside_padding_does_not_blind_the_next(truth):
    truth[0], truth[1] = 0, 100 * truth[1]
    assert not tolera.compare(changed(truth, 3, 0).astype(BF16), truth, noise=True)


@pytest.mark.parametrize("dtype", [BF16, np.int32])
def test_a_coarser_baseline_buys_no_margin(truth, dtype):
    assert not tolera.compare(noisy(truth, 0.0025, 1, np.float32), truth, baseline=truth.astype(dtype))


def test_a_pass_that_rests_on_much_noise_has_a_caveat(truth):
    rough = tolera.compare(noisy(truth, 0.1, 1), truth, baseline=noisy(truth, 0.1, 2))
    assert (rough.ok, [caveat.kind for caveat in rough.caveats]) == (True, ["baseline"])


def test_a_failure_by_noise_points_to_the_option_that_is_missing(truth):
    assert "give baseline" in str(tolera.compare(noisy(truth, 0.008, 1), truth, noise=True))
    assert "give computed_in='bf16'" in str(tolera.compare(truth.astype(BF16).astype("f4"), truth, noise=True))


def test_a_mapping_in_alphabetical_order_is_not_taken_for_a_run(truth):
    expected = dict.fromkeys(sorted(f"layers.{i}.out" for i in range(12)), truth)
    actual = {name: truth * (1 if name in ("layers.0.out", "layers.1.out") else 1.5) for name in expected}
    report = tolera.compare(actual, expected, noise=True)
    assert (report.to_dict()["order"], report.first_jump) == ("blocks", "layers.2.out")


def test_rows_that_vanish_in_f32_still_set_the_median_noise(truth):
    truth[16:] *= 1e-46
    actual = changed(truth, 40, 1e-3).astype(BF16)
    assert not tolera.compare(actual, truth, noise=True)


def test_a_fault_is_found_among_more_rows_than_summaries_are_kept_of():
    truth = np.random.default_rng(3).normal(size=(140_000, 32)).astype(np.float32)
    assert tolera.compare(truth.astype(BF16), truth, noise=True)
    wrong = tolera.compare(changed(truth, 139_000, truth[139_000] * 1.1).astype(BF16), truth, noise=True)
    assert not wrong
    assert wrong.tensors[0].first[0]["index"][0] == 139_000


def test_a_verdict_states_its_floor(truth):
    text = str(tolera.compare(truth.astype(BF16), truth, noise=True))
    assert "under about 0.5% would not show; to find smaller errors, run in f32" in text


def test_a_small_departure_deep_in_a_run_is_found(truth):
    names = [f"layers.{i}.out" for i in range(30)]
    baseline = {name: noisy(truth, 0.02, i) for i, name in enumerate(names)}

    def first_jump(sizes):
        actual = {name: noisy(truth, sizes(i), 100 + i) for i, name in enumerate(names)}
        return tolera.compare(actual, dict.fromkeys(names, truth), baseline=baseline).first_jump

    assert first_jump(lambda i: 0.02 if i < 20 else 0.04) == "layers.20.out"
    assert first_jump(lambda i: 0.04) is None


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"noise": True, "rtol": 1}, "rtol and noise"),
        ({"baseline": 1.0, "exact": True}, "exact and baseline"),
        ({"noise": True, "max_rel_l2": 1}, "noise and max_rel_l2"),
        ({"noise": True, "max_mismatch": 1}, "max_mismatch and noise"),
        ({"rounded": True, "computed_in": "bf16"}, "rounded and computed_in"),
        ({"slack": 2, "atol": 1}, "slack and atol"),
        ({"noise": True, "slack": 0}, "slack is 0"),
        ({"max_kl": 1}, "max_kl needs logits"),
        ({"computed_in": "i8"}, "computed_in takes a floating dtype"),
    ],
)
def test_options_that_contradict_are_named(options, named):
    with pytest.raises(ValueError, match=named):
        tolera.compare(1.0, 1.0, **options)
