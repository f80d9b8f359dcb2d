"""The six properties that docs/verdict.md promises of every verdict without a tolerance."""

import itertools
import re

import numpy as np
import pytest
from kernel_corpus import BF16, cases
from ml_dtypes import float4_e2m1fn

import tolera

DTYPES = [BF16, np.float16, np.float32]
every_dtype = pytest.mark.parametrize("dtype", DTYPES)
every_seed = pytest.mark.parametrize("seed", range(3))


def normal(shape, seed):
    return np.random.default_rng(seed).standard_normal(shape)


def run_of(truth, dtype, seed, roundings=3):
    """A right result with the noise of a few roundings."""
    step = float(np.spacing(np.ones(1, dtype))[0])
    return (truth * (1 + roundings * step / 5 * normal(truth.shape, 1000 + seed))).astype(dtype)


DEFAULT = "no criterion"


def passes(actual, truth, baseline=None):
    rule = {"noise": True} if baseline is None else {} if baseline is DEFAULT else {"baseline": baseline}
    return tolera.compare(actual, truth, diagnose=False, **rule).ok


@pytest.fixture(scope="module")
def corpus():
    return list(cases([11]))


# 1. Other tensors never excuse one.


@pytest.mark.parametrize("others", [1, 8, 300])
@pytest.mark.parametrize("rule", ["noise", "baseline", "encoding"])
def test_other_tensors_change_no_gate(others, rule):
    truth = normal((32, 100), 0)
    actual = truth.astype(float4_e2m1fn) if rule == "encoding" else run_of(truth, BF16, 1, 20)
    baseline = run_of(truth, BF16, 2, 80)

    def judged(rest):
        options = {"baseline": {"x": baseline, **rest}} if rule == "baseline" else {"noise": True}
        report = tolera.compare({"x": actual, **rest}, {"x": truth, **rest}, **options)
        return report.tensors[0].gates, report.caveats

    assert judged({f"w{i}": truth[0] if i % 2 else np.arange(3) for i in range(others)}) == judged({})


def test_no_failing_kernel_passes_among_right_ones(corpus):
    def verdicts(sides, rule):
        actual, baseline, truth = ({case.name: case[field] for case in sides} for field in (3, 4, 5))
        options = {"baseline": baseline} if rule == "baseline" else {"noise": rule == "noise"}
        return [tensor.ok for tensor in tolera.compare(actual, truth, diagnose=False, **options).tensors]

    for rule in "baseline", "noise", DEFAULT:
        alone = [verdicts([case], rule)[0] for case in corpus]
        assert not any(among and not own for among, own in zip(verdicts(corpus, rule), alone, strict=True))


# 2. A larger error never turns a failure into a pass.

PLACES = {
    "all": np.s_[:],
    "row": np.s_[5],
    "rows": np.s_[8:30],
    "column": np.s_[:, 7],
    "element": np.s_[5, 7],
    "block": np.s_[16:32, 32:48],
}


@every_seed
@every_dtype
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("kind", ["factor", "noise", "offset"])
def test_a_larger_error_never_passes(kind, place, dtype, seed):
    truth = normal((48, 96), seed) * np.exp(normal((48, 1), seed + 50))
    fault = np.zeros_like(truth)
    fault[PLACES[place]] = {"factor": truth, "noise": normal(truth.shape, 9), "offset": 0 * truth + 1}[kind][
        PLACES[place]
    ]
    sizes = 2.0 ** np.arange(-22, 9)
    for shared in None, DEFAULT, 0, 1e-4, 0.005, 0.08, 1:
        baseline = shared if shared in (None, DEFAULT) else run_of(truth + shared * fault, dtype, seed)
        verdicts = [passes((truth + size * fault).astype(dtype), truth, baseline) for size in sizes]
        assert verdicts == sorted(verdicts, reverse=True), shared
        assert verdicts[0] and not verdicts[-1], shared


@pytest.mark.parametrize("rows", [2, 8, 64])
def test_more_bias_in_one_row_never_passes(rows):
    truth = normal((rows, 4096), 0)
    for common in np.linspace(0.995, 1, 11):
        factors = [np.r_[common - more, np.full(rows - 1, common)][:, None] for more in np.linspace(0, 0.02, 11)]
        verdicts = [passes((truth * factor).astype(BF16), truth) for factor in factors]
        assert verdicts == sorted(verdicts, reverse=True), common


# 3. No axis is special, and no magnitude.


def test_transposing_changes_hardly_any_verdict(corpus):
    changed = [
        passes(case.actual, case.truth, baseline) != passes(case.actual.T, case.truth.T, transposed)
        for case in corpus
        for baseline, transposed in [(None, None), (DEFAULT, DEFAULT), (case.baseline, case.baseline.T)]
    ]
    assert sum(changed) <= 0.005 * len(changed)


@pytest.mark.parametrize("shape", [(70, 70), (300, 500), (5, 3000), (20, 150, 70), (3, 9, 40, 33), (200, 90, 3, 3)])
def test_any_order_of_the_axes_gives_the_same_figures(shape):
    truth = normal(shape, 0)
    for axis, size in enumerate(shape):
        truth = truth * np.exp(normal(size, axis + 1)).reshape(size, *[1] * (len(shape) - axis - 1))
    sides = run_of(truth, BF16, 1, 6), truth, run_of(truth, BF16, 2)

    def figures(order):
        actual, expected, baseline = (np.ascontiguousarray(side.transpose(order)) for side in sides)
        gates = tolera.compare(actual, expected, baseline=baseline, diagnose=False).tensors[0].gates
        return [gate.value / gate.limit for gate in gates]

    first, *others = map(figures, itertools.permutations(range(len(shape))))
    assert others == [pytest.approx(first, rel=1e-4)] * len(others)


@pytest.mark.parametrize("scale", [2.0**-60, 2.0**-14, 2.0**14, 2.0**60])
def test_a_power_of_two_changes_no_verdict(corpus, scale):
    # Values of f16 would leave its range.
    for case in (case for case in corpus[::3] if case.actual.dtype != np.float16):
        actual, baseline = ((side.astype(float) * scale).astype(side.dtype) for side in (case.actual, case.baseline))
        assert passes(actual, case.truth * scale, baseline) == passes(case.actual, case.truth, case.baseline), case.name


@every_dtype
@pytest.mark.parametrize("size", [2.0**-8, 1])
@pytest.mark.parametrize("fill", [-1e3, -5e3, -6e4, 3e4])
def test_a_fill_of_any_size_hides_nothing(fill, size, dtype):
    scores, kept = normal((3, 64, 64), 0), np.tri(64, dtype=bool)
    truth = size * np.where(kept, scores, scores + fill)
    wrong = truth.copy()
    wrong[1, 40, 3] += size
    assert passes(truth.astype(dtype), truth)
    assert not passes(wrong.astype(dtype), truth)
    assert not passes(np.where(kept, -truth, truth).astype(dtype), truth)


def masked(data, fill, kept=None):
    return np.where(np.tri(64, dtype=bool) if kept is None else kept, data, fill)


@pytest.mark.parametrize("dtype", [BF16, np.float32])
@pytest.mark.parametrize("fill", [-1e4, -1e9, -1e15, -3e38])
@pytest.mark.parametrize("kind", ["zeros", "few", "tiny", "two fills"])
def test_a_mask_hides_nothing_whatever_it_leaves(kind, fill, dtype):
    data = normal((64, 64), 0) * (1e-6 if kind == "tiny" else 1)
    kept = np.arange(data.size).reshape(data.shape) < 5 if kind == "few" else None
    fills = np.where(np.arange(64) < 60, fill, fill / 10 if fill < -1e4 else 10 * fill) if kind == "two fills" else fill
    truth = masked(0 if kind == "zeros" else data, fills, kept)
    for scale in 1, 2.0**-40:
        assert passes((scale * truth).astype(dtype), scale * truth)
        assert not passes((scale * masked(-data, fills, kept)).astype(dtype), scale * truth)


def test_massive_values_of_both_signs_hide_nothing():
    truth = normal((1, 4096), 0)
    truth[:, [100, 2000]] = 8000, -6000
    assert passes(truth.astype(BF16), truth)
    assert not passes(np.where(np.arange(4096) // 100 == 30, 0, truth).astype(BF16), truth)


@pytest.mark.parametrize("size", [64, 181, 182, 600])
def test_a_product_that_should_be_the_identity_passes_at_any_size(size):
    q = np.linalg.qr(normal((size, size), 0))[0].astype(np.float32)
    product = q @ q.T
    assert passes(product, np.eye(size))
    product[1, -1] = 1e-3
    assert not passes(product, np.eye(size))


@every_seed
def test_a_channel_that_relu_leaves_almost_empty_has_the_noise_of_its_terms(seed):
    x, weight = normal((2000, 144), seed).astype(np.float32), (normal((144, 32), 9) / 12).astype(np.float32)
    bias = np.linspace(-4, 4, 32, dtype=np.float32)
    assert passes(np.maximum(x @ weight + bias, 0), np.maximum(x.astype(float) @ weight + bias, 0))


# 4. Error that follows the truth is not noise.


@pytest.mark.parametrize("dtype", [BF16, np.float32])
@pytest.mark.parametrize("quiet", [1e-2, 1e-3, 1e-6, 1e-12, 1e-20, 1e-30])
@pytest.mark.parametrize("factor", [0, -1, 1.1, 2])
@pytest.mark.parametrize(
    ("shape", "place"),
    [
        ((64, 512), np.s_[:24]),
        ((64, 512), np.s_[3]),
        ((300, 200), np.s_[:, 150]),
        ((1000, 4), np.s_[77]),
        ((4096,), np.s_[:2048]),
        ((3, 4096), np.s_[:, 1024:1500]),
        ((4, 50, 64), np.s_[2]),
        ((4, 50, 64), np.s_[2, 7]),
        ((40, 50, 32), np.s_[9, 7]),
        ((40, 50, 32), np.s_[:, 7, 3]),
        ((2, 16, 14, 14), np.s_[:, 5]),
    ],
)
def test_a_quiet_line_that_is_scaled_fails(shape, place, factor, quiet, dtype):
    truth = normal(shape, 0)
    truth[place] *= quiet
    wrong = truth.copy()
    wrong[place] *= factor if shape[-1] > 4 else factor**4
    for baseline in None, DEFAULT, run_of(truth, dtype, 1, 0.5):
        assert passes(truth.astype(dtype), truth, baseline)
        assert not passes(wrong.astype(dtype), truth, baseline) or np.array_equal(wrong, truth)


@every_seed
@pytest.mark.parametrize("dtype", [BF16, np.float16])
def test_the_baseline_excuses_rows_that_cancel(dtype, seed):
    terms = normal((64, 128), seed)
    truth = terms * 10.0 ** np.minimum(np.linspace(-12, 6, 64), 0)[:, None]

    def run(seed):
        more = 4 * normal(terms.shape, seed)
        return ((truth + more).astype(dtype).astype(float) - more).astype(dtype)

    assert not passes(run(100 + seed), truth)
    assert passes(run(100 + seed), truth, run(200 + seed))


# 5. A baseline helps and never harms.


@every_seed
@every_dtype
@pytest.mark.parametrize("roundings", [0, 3, 30, 100])
@pytest.mark.parametrize("shape", [(), (7,), (5000,), (24, 200), (3, 40, 50), (400, 300)])
def test_a_result_that_is_no_worse_than_the_baseline_passes(shape, roundings, dtype, seed):
    truth = normal(shape, seed) * np.exp(normal((*shape[:-1], 1)[: len(shape)], seed + 50))
    # A lone value that is far off cannot be told from one that was scaled.
    baseline = run_of(np.asarray(truth), dtype, seed, roundings if shape else min(roundings, 10))
    halfway = (baseline.astype(float) + truth) / 2
    assert passes(baseline, truth, baseline)
    assert passes(halfway.astype(dtype), truth, baseline)
    assert passes(baseline.astype(np.float32), truth, baseline)


def test_a_baseline_fails_no_kernel_that_passes_without_one(corpus):
    for case in corpus:
        assert not passes(case.actual, case.truth) or passes(case.actual, case.truth, case.baseline), case.name


def test_a_baseline_that_has_underflowed_fails_no_rightly_rounded_result():
    truth = normal((64, 512), 0) * 2.0**-23
    assert passes(truth.astype(np.float16), truth, truth.astype(np.float16))


@pytest.mark.parametrize("dtype", [BF16, np.float32])
def test_a_wrong_baseline_is_not_taken_for_one_that_cancels(dtype):
    truth = normal((64, 512), 0) * np.exp(2 * normal((64, 1), 3))
    assert not passes(np.zeros_like(truth, dtype), truth, np.roll(truth, 1, axis=1).astype(dtype))

    truth = normal((64, 512), 0)
    truth[:4] *= 0.01
    wrong = truth.copy()
    wrong[:4] = 0
    wrong[40] *= 1.2
    assert not passes(wrong.astype(dtype), truth, wrong.astype(dtype))


@every_dtype
def test_a_baseline_excuses_nothing_in_padding_or_by_one_element(dtype):
    truth = normal((1024, 256), 0)
    truth[768:] = 0
    wrong = truth.astype(dtype)
    wrong[900] = 0.5
    assert not passes(wrong, truth, wrong.copy())

    truth = normal(4096, 0)
    truth[7] = 2
    baseline = truth.astype(dtype)
    baseline[7] = -2
    assert not passes((truth + 0.03 * normal(4096, 3)).astype(dtype), truth, baseline)


@every_dtype
@pytest.mark.parametrize("shape", [(64, 200), (500, 700)])
@pytest.mark.parametrize("place", ["row", "column", "element", "rows", "all"])
@pytest.mark.parametrize("factor", [0, -1, 1.1, 3])
def test_a_fault_of_the_baseline_buys_nothing(factor, place, shape, dtype):
    truth = normal(shape, 0)
    truth[5, 7] = 2
    wrong = truth.copy()
    wrong[PLACES[place]] *= factor
    report = tolera.compare(wrong.astype(dtype), truth, baseline=wrong.astype(dtype))
    assert not report
    assert "the baseline was not used" in str(report)
    assert passes(truth.astype(dtype), truth, wrong.astype(dtype))


@every_dtype
def test_the_baselines_own_error_is_printed_and_too_much_is_a_caveat(dtype):
    truth = normal((64, 200), 0)
    for error, caveats in (1e-3, []), (0.2, ["baseline"]):
        baseline = (truth + error * normal(truth.shape, 1)).astype(dtype)
        own = np.linalg.norm(baseline.astype(float) - truth) / np.linalg.norm(truth)
        report = tolera.compare(baseline, truth, baseline=baseline)
        assert (report.ok, [caveat.kind for caveat in report.caveats]) == (True, caveats)
        assert report.tensors[0].noise.baseline_rel_l2 == pytest.approx(own, rel=1e-4)
        assert f"baseline: its own rel L2 is {own:.3g}" in str(report)


@pytest.mark.parametrize(("narrow", "wide"), [(BF16, np.float16), (BF16, np.float32), (np.float16, np.float32)])
def test_a_narrower_result_is_held_to_the_baseline(narrow, wide):
    truth = normal((64, 200), 0)
    report = tolera.compare(truth.astype(narrow), truth, baseline=truth.astype(wide))
    assert not report and "is judged at the baseline's precision" in str(report)
    assert tolera.compare(truth.astype(narrow), truth, baseline=truth.astype(wide), computed_in=narrow)
    assert passes(truth.astype(narrow), truth, truth.astype(narrow).astype(wide))


def test_actuals_own_file_is_no_baseline(tmp_path):
    truth = normal((8, 8), 0)
    np.save(tmp_path / "a.npy", truth.astype(np.float32))
    np.save(tmp_path / "t.npy", truth)
    (tmp_path / "link.npy").symlink_to("a.npy")
    for baseline, expected in itertools.product(["a.npy", "link.npy"], [tmp_path / "t.npy", truth]):
        with pytest.raises(ValueError, match="baseline is the actual side itself"):
            tolera.compare(tmp_path / "a.npy", expected, baseline=tmp_path / baseline)


# 6. A limit has a reason: the count of values, and one chance of a false alarm.


@pytest.mark.parametrize("shape", [(1,), (10,), (16, 16), (100, 300)])
def test_limits_follow_from_the_count_of_values_alone(shape):
    def limits(truth, **rule):
        gates = tolera.compare(truth.astype(BF16), truth, **rule).tensors[0].gates
        return {gate.figure: gate.limit for gate in gates if gate.figure != "block"}

    truth = normal(shape, 0)
    found = limits(truth, noise=True)
    assert found == limits(np.exp(9 * truth), noise=True) == limits(truth, baseline=run_of(truth, BF16, 1, 9))
    assert limits(truth, noise=True, slack=2) == pytest.approx({name: 2 * limit for name, limit in found.items()})


@pytest.mark.parametrize("shape", [(1,), (5,), (40,), (12, 20)])
def test_normal_noise_within_the_margin_hardly_ever_fails(shape):
    # Just over a power of two, where the noise of bf16 is a step of 2^-7 over sqrt(12).
    truth = 1 + 0.3 * np.random.default_rng(0).random((3000, *shape))
    actual = truth + 1.75 * 2**-7 / 12**0.5 * normal(truth.shape, 1)
    report = tolera.compare(
        dict(enumerate(actual)), dict(enumerate(truth)), noise=True, computed_in="bf16", diagnose=False
    )
    assert sum(not tensor.ok for tensor in report.tensors) <= 1, re.findall(r".*limit.*", str(report))
