"""Frames and labelled arrays: each column keeps its dtype, and labels count."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr

import tolera

BIG = 10**8  # f64's default tolerance spans 10 here
TABLES = pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])


def statuses(actual, expected, **options):
    return {tensor.name: tensor.status for tensor in tolera.compare(actual, expected, **options).tensors}


@TABLES
@pytest.mark.parametrize("options", [{}, {"exact": True}])
@pytest.mark.parametrize("number", [BIG, 2**53])
def test_a_column_of_integers_stays_one(table, options, number):
    actual = table({"id": [1, number + 1], "loss": [0.5, 0.25]})
    columns = {"id": [1, number], "loss": [0.5, 0.25]}
    for expected in table(columns), pd.DataFrame(columns), columns:
        assert statuses(actual, expected, **options) == {"id": "different", "loss": "close"}


@TABLES
def test_a_frame_as_one_tensor_loses_nothing(table):
    frame = table({"id": [1, BIG], "loss": [2.0, 3.0]})
    tolera.assert_close(frame, np.array([[1.0, 2], [BIG, 3]]))
    assert statuses(frame, np.array([[1, 2], [BIG + 1, 3]])) == {"": "different"}
    assert statuses(frame, [[1, 2.0], [BIG + 1, 3.0]]) == {"id": "different", "loss": "close"}
    assert tolera.isclose(frame, [1, 3]).tolist() == [[True, False], [False, True]]
    with pytest.raises(ValueError, match=f"a holds {2**53 + 1}"):
        tolera.equal(table({"id": [2**53 + 1], "loss": [0.5]}), table({"id": [2**53], "loss": [0.5]}))


@TABLES
def test_columns_pair_by_label(table):
    frame = table({"x": [1.0], "y": [2.0]})
    assert statuses(frame, table({"y": [2.0], "x": [1.0]})) == {"x": "close", "y": "close"}
    swapped = table({"y": [1.0], "x": [2.0]})
    assert statuses(frame, swapped) == {"x": "different", "y": "different"}
    assert statuses(frame, table({"x": [1.0], "z": [2.0]})) == {"x": "close", "y": "only_actual", "z": "only_expected"}
    assert tolera.equal(frame, frame)
    assert not tolera.equal(frame, swapped)
    for function in tolera.allclose, tolera.isclose:
        with pytest.raises(ValueError, match="a labels column 0 as 'x', but b as 'y'"):
            function(frame, swapped)


def test_a_frame_of_one_dtype_is_one_tensor():
    assert tolera.compare(pd.DataFrame(np.eye(3)), pd.DataFrame(np.eye(3))).tensors[0].actual.shape == [3, 3]


def test_columns_with_one_label_are_all_compared():
    first, second = (pd.DataFrame([[n, 0.5, 2]], columns=["x", "x", "x"]) for n in (1, 3))
    assert statuses(first, second) == {"x": "different", "x#2": "close", "x#3": "close"}


@pytest.mark.parametrize(
    "make",
    [
        lambda labels: pd.Series([1.0, 1.0], index=labels),
        lambda labels: pd.Series([1.0, 1.0], index=pd.MultiIndex.from_product([[0], labels])),
        lambda labels: pd.DataFrame({"x": [1.0, 1.0]}, index=labels),
        lambda labels: pd.DataFrame({"x": [1.0, 1.0], "n": [1, 1]}, index=labels),
        lambda labels: xr.DataArray([1.0, 1.0], coords={"t": labels}),
    ],
)
@pytest.mark.parametrize("labels", [["a", "c"], ["b", "a"], [0, 1]])
def test_rows_must_have_the_same_labels(make, labels):
    actual, expected = make(labels), make(["a", "b"])
    tolera.assert_close(actual, make(labels))
    tolera.assert_close(actual, np.asarray(expected))
    assert not tolera.equal(actual, expected)
    for function in tolera.compare, tolera.allclose:
        with pytest.raises(ValueError, match=r"labels .* align the two first"):
            function(actual, expected)
    with pytest.raises(ValueError, match="align the two first"):
        tolera.compare({"a": actual}, {"b": expected}, rename="^a=b", allow_missing=True, max_mismatch=9)
    assert tolera.compare({"a": actual}, {"b": make(labels)}, rename="^a=b").ok
    assert tolera.compare({"a": actual, "b": 1}, {"a": expected, "b": 1}, skip="a*").ok


def test_dimensions_must_have_the_same_names():
    square = xr.DataArray([[1.0, 2.0], [3.0, 4.0]], dims=("x", "y"))
    with pytest.raises(ValueError, match="has the dimension 'y' where expected has 'x'"):
        tolera.compare(xr.Dataset({"v": square}), xr.Dataset({"v": (("y", "x"), square.values)}))


@pytest.mark.parametrize(
    "column",
    [
        lambda values: pd.Series(values, dtype="Int64"),
        lambda values: pd.Series(values, dtype="int64[pyarrow]"),
        lambda values: pd.Series(pd.Categorical(values)),
        lambda values: pd.array(values, dtype="UInt64"),
        pl.Series,
        pa.array,
        lambda values: pa.chunked_array([values]),
    ],
)
def test_integers_that_may_be_missing(column):
    assert not tolera.compare(column([1, BIG + 1]), column([1, BIG])).ok
    assert tolera.compare(column([None, 7]), column([None, 7]), equal_nan=True).ok
    assert not tolera.compare(column([None, 7]), column([0, 7]), equal_nan=True).ok
    with pytest.raises(ValueError, match="actual has missing values"):
        tolera.compare(column([None, BIG + 1]), column([None, BIG]), equal_nan=True)


def test_integers_within_nested_columns_are_not_promoted():
    for column in pl.Series([{"id": BIG, "loss": 0.5}]), pl.Series([[BIG, None]], dtype=pl.Array(pl.Int64, 2)):
        with pytest.raises(ValueError, match="its integers would be floats"):
            tolera.compare(column, column)


@pytest.mark.parametrize("column", [pd.Series, pl.Series, pa.array])
def test_a_list_beside_a_column_of_integers(column):
    tolera.assert_close([1.0, BIG], column([1, BIG]))
    assert not tolera.compare([1.0, BIG + 1], column([1, BIG])).ok


@TABLES
def test_text_is_passed_over_only_if_it_is_the_same(table):
    frame = table({"name": ["a", None], "x": [1.0, 2.0]})
    assert statuses(frame, table({"name": ["a", None], "x": [1.0, 2.0]})) == {"x": "close"}
    other = table({"name": ["a", "b"], "x": [1.0, 2.0]})
    with pytest.raises(TypeError, match="actual 'name'"):
        tolera.compare(frame, other)
    assert statuses(frame, other, skip="name") == {"x": "close"}


def test_none_of_them_is_imported():
    code = "import sys, tolera; tolera.assert_close({'x': [1]}, {'x': [1]}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "polars", "pyarrow", "xarray"} & set(loaded)
