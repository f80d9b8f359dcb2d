"""The text of a report, read as a user reads it."""

import numpy as np
import pytest
import quantisers
from ml_dtypes import bfloat16

import tolera

X = np.random.default_rng(0).normal(size=(64, 128))


@pytest.mark.parametrize(
    ("suffix", "faulty", "line"),
    [
        ("out", "f", "the error first jumps at f.out"),
        ("weight", "f", "f.weight is the only tensor that fails"),
        ("weight", "fh", "f.weight is one of 2 tensors that fail"),
    ],
)
def test_the_tensor_to_start_at_follows_the_verdict(suffix, faulty, line):
    expected = {f"{name}.{suffix}": (X + i).astype(np.float32) for i, name in enumerate("abcdefghijk")}
    actual = expected | {f"{name}.{suffix}": expected[f"{name}.{suffix}"] * 1.1 for name in faulty}
    text = str(tolera.compare(actual, expected))
    assert text.splitlines()[2] == f"start here: {line}"
    assert ("run in f64" in text) is (suffix == "out")


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.complex64, np.complex128])
def test_a_nan_has_no_sign(dtype):
    actual = -np.full(X.shape, np.nan, dtype)
    assert np.signbit(actual.real).all()
    text = str(tolera.compare(actual, X.astype(dtype)))
    assert "every mismatch" in text
    assert "-nan" not in text


def test_logits_are_named_only_among_several_tensors():
    def line(tensors):
        text = str(tolera.compare(tensors, tensors, logits="logits"))
        return next(line for line in text.splitlines() if line.startswith("logits:"))

    alone = "logits: mean KL divergence 0, largest 0, same top entry in 100% of the rows"
    assert line({"logits": X}) == alone
    assert line({"logits": X, "hidden": X}) == f"{alone} of 'logits'"


def test_one_wrong_element_is_named_before_its_column():
    actual = X.astype(bfloat16)
    actual[5, 9] += 0.3
    assert "1 of 8,192 elements differs; at [5, 9], the error is" in str(tolera.compare(actual, X))


def test_the_hints_are_those_of_the_text():
    report = tolera.compare(X.astype(bfloat16).astype(np.float32), X)
    assert report.hints == ["if actual was computed in bf16 and then widened, give computed_in='bf16'"]
    assert f"hint: {report.hints[0]}" in str(report)
    assert tolera.compare(X, X).hints == []


def test_indices_may_be_all_zero(tmp_path):
    stored = quantisers.gptq(X.astype(np.float32), group=128)
    assert not stored.parts["g_idx"].any()
    model = quantisers.save_checkpoint(tmp_path / "model", {"up": stored}, stored.config)
    report = tolera.diff(model, model)
    assert {tensor.name: tensor.warnings for tensor in report.tensors}["up.g_idx"] == []
    assert [caveat.kind for caveat in tolera.compare(*[stored.parts["g_idx"]] * 2).caveats] == ["nothing_compared"]
    plain = {"x": X, "y": 0 * X}
    assert "warning: both sides are all zero in y" in str(tolera.compare(plain, plain))
