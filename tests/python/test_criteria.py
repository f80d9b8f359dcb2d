"""max_rel_l2, tolerances by glob, masks and logits."""

import numpy as np
import pytest
from ml_dtypes import bfloat16

import tolera


@pytest.fixture
def expected():
    return np.random.default_rng(0).standard_normal((3, 20, 50))


@pytest.fixture
def mask():
    return np.arange(20) < np.array([[20], [7], [12]])


def test_max_rel_l2(expected):
    assert tolera.compare(1.01 * expected, expected, max_rel_l2=0.011).tensors[0].criterion == "rel_l2"
    assert tolera.compare(1.01 * expected, expected, max_rel_l2=0.011)
    assert "rel L2 is 0.01 (limit 0.009)" in str(tolera.compare(1.01 * expected, expected, max_rel_l2=0.009))
    assert not tolera.compare([1.0, np.nan], [1.0, 1.0], max_rel_l2=0.5)
    assert not tolera.compare([1e-9, 0.0], [0.0, 0.0], max_rel_l2=0.5)


@pytest.mark.parametrize("order", [1, -1])
def test_the_most_specific_glob_gives_the_tolerance(order):
    ones = dict.fromkeys(["head", "layers.0", "layers.1"], 1.0)
    rtol = dict([("layers.*", 0.1), ("layers.1", 0.2)][::order])
    report = tolera.compare(ones, ones, rtol=rtol)
    assert [(tensor.rtol, tensor.atol) for tensor in report.tensors] == [(1e-7, None), (0.1, 0), (0.2, 0)]
    assert [tensor.criterion for tensor in tolera.compare(ones, ones, noise=True, rtol=rtol).tensors][:2] == [
        "noise",
        "tolerance",
    ]
    with pytest.warns(UserWarning, match="'haed' of atol matches no tensor"):
        tolera.assert_close(ones, ones, atol={"haed": 1})


@pytest.mark.parametrize("options", [{}, {"noise": True}, {"max_rel_l2": 1e-4}, {"logits": "*", "max_kl": 1}])
@pytest.mark.parametrize("error", [0, 0.1])
def test_masked_positions_change_nothing(expected, mask, options, error):
    actual = (expected + error * expected[::-1]).astype(bfloat16)
    clean = tolera.compare(actual, expected, mask=mask, **options).to_dict()
    actual[~mask], expected[~mask] = np.nan, 1e300
    assert tolera.compare(actual, expected, mask=mask, **options).to_dict() == clean


def test_a_mask_counts_what_it_keeps_and_keeps_indices(expected, mask):
    actual = expected + 1e-9
    actual[2, 11, 49] += 1
    found = tolera.compare({"x": actual, "w": [1.0]}, {"x": expected, "w": [1.0]}, mask=mask.astype(np.int64)).tensors
    assert (found[0].masked, found[0].elements, found[1].masked) == (21 * 50, 39 * 50, None)
    assert found[0].first[0]["index"] == [2, 11, 49]
    assert found[0].mean_abs == pytest.approx(np.abs(actual - expected)[mask].mean())
    assert tolera.compare(actual, expected, mask=np.arange(20)[None] != 11)
    assert tolera.compare(expected, expected, mask=~mask).tensors[0].max_abs["index"] == [1, 7, 0]


def test_the_shape_of_a_mask_is_no_pattern(expected):
    actual = expected + np.random.default_rng(1).standard_normal(expected.shape)
    assert tolera.compare(actual, expected, mask=np.arange(20)[None] < 6).tensors[0].patterns == []


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (np.ones(20), "fits the leading axes of no"),
        (np.zeros(3), "nothing would be compared"),
        ([0, 0, -np.inf], "added to scores"),
    ],
)
def test_a_useless_mask_is_an_error(expected, mask, cause):
    with pytest.raises(ValueError, match=cause):
        tolera.compare(expected, expected, mask=mask)


def log_softmax(x):
    return x - np.logaddexp.reduce(x, axis=-1, keepdims=True)


@pytest.mark.parametrize("shape", [(7,), (4, 9, 1001), (3, 300_000)])
def test_logits_agree_with_numpy(shape):
    rng = np.random.default_rng(0)
    expected = 5 * rng.standard_normal(shape) + 1000
    actual = (expected + rng.standard_normal(shape) - 1000).astype(np.float32)
    kl = (np.exp(log_softmax(expected)) * (log_softmax(expected) - log_softmax(actual.astype(float)))).sum(-1)
    top1 = np.mean(actual.argmax(-1) == expected.argmax(-1))
    assert tolera.compare(actual, expected, logits="*").tensors[0].logits == pytest.approx(
        {"mean_kl": kl.mean(), "max_kl": kl.max(), "top1": top1}, rel=1e-7
    )
    assert tolera.compare(actual, expected, logits="*", max_kl=1.001 * kl.mean(), min_top1=top1)
    assert not tolera.compare(actual, expected, logits="*", max_kl=0.999 * kl.mean())


def test_top1_is_a_share_of_rows():
    expected = np.tile([1.0, 0.0], (100, 1))
    actual = np.concatenate([expected[:29], expected[29:, ::-1]])
    assert tolera.compare(actual, expected, logits="*", min_top1="29%")
    assert not tolera.compare(actual, expected, logits="*", min_top1="29.1%")


def test_logits_that_are_not_finite():
    def passes(actual, expected, **options):
        return tolera.compare(actual, expected, logits="*", **(options or {"max_kl": 1e-9})).ok

    assert passes([1, -np.inf], [1, -np.inf]) and passes([1, -np.inf], [1, -3e38])
    assert not (passes([1, -np.inf], [1, 0.0]) or passes([1, 0.0], [1, -np.inf]) or passes([np.inf, 0], [9e9, 0]))
    assert not passes([1, np.nan], [1, 0.0], min_top1="0%")
    with pytest.raises(ValueError, match="logits='lm_head' matches no tensor"):
        tolera.compare({"out": [1.0]}, {"out": [1.0]}, logits="lm_head")


def test_a_row_that_is_no_distribution_must_be_identical():
    options = {"logits": "*", "max_kl": 1e-3, "equal_nan": True}
    assert tolera.compare([[np.nan, 1, 9], [-np.inf] * 3], [[np.nan, 1, 9], [-np.inf] * 3], **options)
    assert not tolera.compare([np.nan, 1, 9], [np.nan, 9, 1], **options)


def test_logits_that_could_not_fail_do_not_pass_in_silence():
    with pytest.raises(ValueError, match="cannot hold logits"):
        tolera.compare({"loss": 1.0}, {"loss": 9.0}, logits="*", max_kl=1e-6)
    report = tolera.compare(np.eye(100), np.eye(100)[::-1], logits="*", max_kl=0.02)
    assert [caveat.kind for caveat in report.caveats] == ["zeros_would_pass"]
