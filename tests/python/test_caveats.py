"""A pass that proves little says so, and an ordinary one is silent."""

import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from kernel_corpus import BF16, truncated

import tolera

X = np.random.default_rng(0).standard_normal((40, 70))
ZEROS = np.zeros_like(X)
MANY = {f"w{i}": X for i in range(12)}
WEAK = {
    "actual_all_zero": (ZEROS, 1e-9 * X, {"atol": 1e-7}),
    "zeros_would_pass": (1e-9 * X[::-1], 1e-9 * X, {"atol": 1e-7}),
    "nothing_compared": (
        {"a": ZEROS, "b": [np.nan], "c": []},
        {"a": ZEROS, "b": [np.nan], "c": []},
        {"equal_nan": True},
    ),
    "large_error": (0.4 * X, X, {"rtol": 0.7}),
    "biased": (truncated(X, BF16), X, {"rtol": 0.016}),
    "outlier_tensor": ({**dict.fromkeys(MANY, 1.0001 * X), "w5": 1.02 * X}, MANY, {"rtol": 0.05}),
    "excused_outlier": (np.where(X[3, 3] == X, 20, X), X, {"max_mismatch": 1}),
}
ORDINARY = {
    "identical": (X, X, {}),
    "identical and tiny": (1e-9 * X, 1e-9 * X, {}),
    "a cast": (X.astype(BF16), X, {}),
    "a cast of one value": (np.full(5000, 0.1).astype(BF16), np.full(5000, 0.1), {}),
    "zeros among others": ({"w": X, "bias": ZEROS}, {"w": X, "bias": ZEROS}, {}),
    "one cast among copies": ({**MANY, "w5": X.astype(BF16)}, MANY, {}),
    "a small outlier": (np.where(X[3, 3] == X, X + 0.1, X), X, {"max_mismatch": 1}),
    "wide noise": ((X + 0.02 * X[::-1]).astype(BF16), X, {"atol": 0.2}),
}


@pytest.mark.parametrize("kind", WEAK)
def test_a_weak_pass_warns_once_and_fails_under_strict(kind):
    actual, expected, options = WEAK[kind]
    report = tolera.compare(actual, expected, **options)
    assert report.ok
    assert [caveat.kind for caveat in report.caveats] == [kind]
    assert report.caveats[0].text in str(report)
    with pytest.warns(tolera.WeakPassWarning) as caught:
        tolera.assert_close(actual, expected, **options)
    assert [(warning.filename, report.caveats[0].text in str(warning.message)) for warning in caught] == [
        (__file__, True)
    ]
    with pytest.raises(AssertionError, match="1 caveat, which strict=True does not allow"):
        tolera.assert_close(actual, expected, strict=True, **options)


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_pass_is_silent(name):
    actual, expected, options = ORDINARY[name]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        tolera.assert_close(actual, expected, strict=True, **options)


def test_advice_is_spelled_for_python():
    assert "equal_nan=True" in str(tolera.compare([np.nan], [np.nan]))
    with pytest.raises(ValueError, match=r"rename=r'\^module\\.='"):
        tolera.compare({"module.a": 1, "module.b": 1}, {"a": 1, "b": 1})


@pytest.mark.parametrize(
    "name, mismatches, caveats, rules",
    [("report-0.1.0-early", [0, 1], 0, []), ("report-0.1.0", [0, 1, 0], 1, [("w", "v")])],
)
def test_a_stored_pickle_loads(name, mismatches, caveats, rules):
    report = pickle.loads((Path(__file__).parent / f"{name}.pickle").read_bytes())
    assert (report.ok, report.first_jump, len(report.caveats)) == (False, "b", caveats)
    assert report.hints == report.to_dict()["hints"]
    assert [(rule.actual, rule.expected) for rule in report.rules] == rules
    assert [tensor.mismatches for tensor in report.tensors] == mismatches
    assert str(report).startswith(f"FAIL  1 of {len(mismatches)} tensors differs")
    assert pickle.loads(pickle.dumps(report)).to_html() == report.to_html()
