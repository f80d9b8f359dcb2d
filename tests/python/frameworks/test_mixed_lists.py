"""Lists and frames that hold integers beside floats, or labelled items."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import torch

import tolera

BIG = 10**8  # f64's default tolerance spans 10 here
NEARLY_ONE = 1 + 1e-9


@pytest.mark.parametrize("tensor", [np.array, torch.tensor, da.array, list])
@pytest.mark.parametrize("mixed", [list, lambda rows: pd.DataFrame(rows)])
def test_integers_beside_a_fraction_get_no_tolerance(mixed, tensor):
    integers = tensor([[1, BIG], [1, 7]])
    for step, ok in [(0, True), (1, False)]:
        other = mixed([[NEARLY_ONE, BIG + step], [1.0, 7]])
        assert tolera.compare(other, integers).ok is ok
        assert tolera.compare(integers, other).ok is ok


@pytest.mark.parametrize("integers", [np.array([1, BIG]), pd.Series([1, BIG])])
def test_a_flat_list_with_a_fraction(integers):
    assert tolera.compare([NEARLY_ONE, BIG], integers).ok
    assert not tolera.compare([NEARLY_ONE, BIG + 1], integers).ok
    assert not tolera.compare([np.array(NEARLY_ONE), np.array(BIG + 1)], integers).ok


@pytest.mark.parametrize("sequence", [list, tuple])
@pytest.mark.parametrize(("budget", "ok"), [(1, False), (2, True), ("25%", False), ("50%", True)])
def test_the_budget_is_for_the_whole_list(sequence, budget, ok):
    actual, expected = sequence([0.5, 1.5, 2.5, BIG]), sequence([0.6, 1.6, 2.5, BIG])
    assert tolera.compare({"x": actual}, {"x": expected}, max_mismatch=budget).ok is ok
    assert tolera.compare([0.5, 1.5, 2, BIG], np.array([0, 1, 2, BIG]), max_mismatch=budget).ok is ok


def test_a_budget_hides_no_integer():
    actual, expected = [0.5, BIG + 1, BIG + 1], [0.5, BIG, BIG]
    with pytest.raises(ValueError, match=f"actual has {BIG + 1} where expected has {BIG}"):
        tolera.compare(actual, expected, max_mismatch=1)
    assert tolera.compare(actual, expected, max_mismatch=1, exact=True).tensors[0].mismatches == 2
    assert tolera.compare({"x": actual, "y": 1}, {"x": expected, "y": 1}, max_mismatch=1, skip="x").ok


def test_labels_inside_a_list_count():
    row, turned = pd.Series([1.0, 2.0], ["x", "y"]), pd.Series([1.0, 2.0], ["y", "x"])
    assert tolera.equal([row, turned], [row, turned])
    assert tolera.allclose([row, turned], [[row, turned], [row, turned]])
    assert tolera.equal([row, turned], [[1, 2], [1, 2]])
    assert not tolera.equal([row, row], [row, turned])
    assert not tolera.equal(pd.DataFrame([row, row]), [row, turned])
    for other in ([row, turned], [turned], turned, [[row, turned]], pd.DataFrame([turned, turned])):
        with pytest.raises(ValueError, match="labels"):
            tolera.allclose([row, row], other)
    with pytest.raises(ValueError, match="labels"):
        tolera.compare([row, turned], pd.DataFrame([row, row]))


def test_a_lazy_baseline_that_pairs_with_nothing_is_named():
    with pytest.raises(ValueError, match="with baseline as the actual side"):
        tolera.compare({"a": np.ones(2)}, {"a": np.ones(2)}, baseline={"b": da.ones(2)})
