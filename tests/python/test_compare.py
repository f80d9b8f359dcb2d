"""compare, assert_close, diff and their report."""

import collections
import copy
import html
import json
import os
import pickle
import subprocess

import ml_dtypes
import numpy as np
import pytest

import tolera


@pytest.fixture
def tail_bug():
    expected = np.random.default_rng(0).normal(size=(40, 101)).astype(np.float32)
    actual = expected.copy()
    actual[:, 96:] = 0
    return actual, expected


def statuses(*arguments, **keywords):
    return {tensor.name: tensor.status for tensor in tolera.compare(*arguments, **keywords).tensors}


def test_a_failed_assertion_has_the_figures_of_passing_tensors_too(tail_bug):
    expected = {"first": tail_bug[1], "second": tail_bug[1]}
    actual = {"first": np.nextafter(tail_bug[1], np.float32(9)), "second": tail_bug[0]}
    with pytest.raises(AssertionError) as failure:
        tolera.assert_close(actual, expected)
    assert failure.value.report.to_dict() == tolera.compare(actual, expected).to_dict()
    assert failure.value.report.tensors[0].max_ulp == 1


def test_report_has_figures_and_patterns(tail_bug):
    actual, expected = tail_bug
    report = tolera.compare(actual, expected)
    assert report.ok is False
    assert not report
    (tensor,) = report.tensors
    gap = np.abs(actual.astype(float) - expected)
    assert (tensor.name, tensor.status, tensor.mismatches, tensor["elements"]) == ("", "different", 200, 4040)
    assert tensor.max_abs.value == gap.max()
    assert tuple(tensor.max_abs.index) == np.unravel_index(gap.argmax(), gap.shape)
    assert tensor.rel_l2 == pytest.approx(np.linalg.norm(gap) / np.linalg.norm(expected), rel=1e-5)
    assert {pattern.kind: pattern.get("ranges") for pattern in tensor.patterns} == {
        "region": [[0, 40], [96, 101]],
        "constant": None,
    }
    assert tolera.compare(actual, expected, diagnose=False).tensors[0].patterns == []
    assert tolera.compare(expected, expected)


def test_tensors_hold_numbers_where_json_holds_words():
    report = tolera.compare({"nan": [np.inf], "z": [1j]}, {"nan": [1.0], "z": [2j]})
    assert report.to_dict()["tensors"][0]["first"][0]["actual"] == "inf"
    assert [(tensor.name, tensor.first[0].actual) for tensor in report.tensors] == [("nan", np.inf), ("z", 1j)]


def test_report_pickles_and_shows_in_a_notebook(tail_bug):
    name = '"><script>alert(1)</script>'
    report = tolera.compare({"same": [1], name: tail_bug[0]}, {"same": [1], name: tail_bug[1]})
    for twin in (pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(report)))), copy.deepcopy(report)):
        assert (twin.ok, twin.first_jump, twin.tensors) == (False, name, report.tensors)
        assert (str(twin), repr(twin), twin.to_html()) == (str(report), repr(report), report.to_html())
    frame = report._repr_html_()
    assert frame.count("<") == 2
    assert html.unescape(frame.split('srcdoc="')[1].split('"')[0]) == report.to_html()
    assert pickle.loads(pickle.dumps(report.tensors)) == report.tensors


@pytest.mark.parametrize(
    ("actual", "expected", "failing", "passing"),
    [
        ([1.1], [1.0], {}, {"rtol": 0.2}),
        ([1e-9], [0.0], {"rtol": 0.2}, {}),
        ([1.1], [1.0], {"atol": 0.01}, {"atol": np.float32(0.2)}),
        ([np.nan], [np.nan], {}, {"equal_nan": True}),
        ([1 + 2**-52], [1.0], {"exact": True}, {}),
        ([1 + 2**-51], [1.0], {"max_ulp": 1}, {"max_ulp": 2}),
        (np.array([1], ml_dtypes.bfloat16), [1.001], {"exact": True}, {"rounded": True}),
        ([0, 0, 1, 1], [1, 1, 1, 1], {"max_mismatch": 1}, {"max_mismatch": 2}),
        ([0, 0, 1, 1], [1, 1, 1, 1], {"max_mismatch": "49.9%"}, {"max_mismatch": "50%"}),
        ({"a": 1, "b": 1}, {"a": 1}, {}, {"allow_missing": True}),
        ({"a": 1, "b": 1}, {"a": 1, "b": 2}, {"skip": "a"}, {"skip": ["b"]}),
        ({"a": 1, "b": 1}, {"a": 1, "b": 2}, {"only": ("a", "b")}, {"only": "a*"}),
        ({"a": 1, "module.b": 1}, {"a": 1, "b": 1}, {}, {"rename": r"^module\.="}),
    ],
)
def test_each_criterion_decides(actual, expected, failing, passing):
    assert tolera.assert_close(actual, expected, **passing) is None
    with pytest.raises(AssertionError):
        tolera.assert_close(actual, expected, **failing)


def test_nested_collections_pair_by_name():
    one = np.ones(2)
    actual = {"z": {"w": one, "list": [one, (one, 2 * one)]}, 3: [[1, 2], [3, 4]], "extra": one, "wide": [1, 1, 1]}
    expected = {"wide": one, 3: np.array([[1, 2], [3, 4]]), "z": {"list": [one, [one, one], one], "w": one}}
    assert list(statuses(actual, expected).items()) == [
        ("z.w", "close"),
        ("z.list.0", "close"),
        ("z.list.1.0", "close"),
        ("z.list.1.1", "different"),
        ("3", "close"),
        ("extra", "only_actual"),
        ("wide", "shape"),
        ("z.list.2", "only_expected"),
    ]


def test_a_list_is_one_tensor_or_several_as_its_partner_suggests():
    assert statuses([np.ones(2), np.ones(2)], np.ones((2, 2))) == {"": "close"}
    assert statuses([np.array(1.0), np.array(2.0)], [1, 3]) == {"0": "close", "1": "different"}
    assert statuses([[1], [1, 2]], [[1], [1, 2]]) == {"0": "close", "1": "close"}


def test_what_is_no_tensor_never_differs_unnoticed():
    state = {"w": [1.0], "mode": "min", "grad": None}
    assert statuses(state, dict(state)) == {"w": "close"}
    assert statuses(state, {**state, "grad": [1.0]}) == {"w": "close", "grad": "only_expected"}
    with pytest.raises(TypeError, match="actual 'mode' must be a tensor"):
        tolera.compare(state, {**state, "mode": "max"})
    assert statuses(state, {**state, "mode": object()}, skip="mode") == {"w": "close"}


def test_assertion_reports_every_tensor():
    actual = {f"layer{i}": [float(i)] for i in range(150)}
    expected = {name: [-1.0] for name in actual}
    with pytest.raises(AssertionError) as caught:
        tolera.assert_close(actual, expected)
    assert str(caught.value) == str(tolera.compare(actual, expected))
    assert set(actual) <= set(str(caught.value).replace(":", " ").split())
    assert len(pickle.loads(pickle.dumps(caught.value)).report.tensors) == 150


def test_assert_close_takes_a_message_and_checks_dtypes():
    with pytest.raises(AssertionError, match=r"^step 3\n"):
        tolera.assert_close(1, 2, msg="step 3")
    with pytest.raises(AssertionError, match=r"^str$"):
        tolera.assert_close(1, 2, msg=lambda text: type(text).__name__)
    tolera.assert_close(np.float32(1), np.float32(1), check_dtype=True)
    with pytest.raises(AssertionError, match="'w' is f32, but f64 is expected\nThe values agree"):
        tolera.assert_close({"w": np.float32(1)}, {"w": 1.0}, check_dtype=True)


ENDLESS = {}
ENDLESS["again"] = ENDLESS


@pytest.mark.parametrize(
    ("actual", "expected", "keywords", "error", "text"),
    [
        (1, 1, {"rtoll": 1}, TypeError, "'rtoll'"),
        (1, 1, {"dtype": "f32"}, TypeError, "dtype"),
        (1, 1, {"rtol": "1"}, TypeError, "rtol must be a real number"),
        (1, 1, {"atol": [1, 2]}, TypeError, "atol must be a real number"),
        (1, 1, {"atol": -1}, ValueError, "atol is -1"),
        (1, 1, {"atol": 1, "exact": True}, ValueError, "atol and exact"),
        (1, 1, {"max_ulp": -1}, ValueError, "max_ulp is -1"),
        (1, 1, {"max_ulp": 1.5}, TypeError, "max_ulp must be an integer"),
        (1, 1, {"max_mismatch": 0.1}, TypeError, "max_mismatch must be a count"),
        (1, 1, {"max_mismatch": "many"}, ValueError, "max_mismatch takes"),
        (1, 1, {"max_mismatch": "101%"}, ValueError, "max_mismatch is 101%"),
        (1, 1, {"only": [3]}, TypeError, "each item of only"),
        (1, 1, {"rename": "(=x"}, ValueError, "rename"),
        (None, None, {}, TypeError, "^actual must be a tensor"),
        ("a.npy", "a.npy", {}, FileNotFoundError, "a.npy"),
        ({"w": 1}, {"w": np.ma.array([1])}, {}, TypeError, "^expected 'w' is a masked array"),
        ({}, {}, {}, ValueError, "nothing to compare"),
        ({"a": 1}, {"b": 1}, {"allow_missing": True}, ValueError, "nothing to compare"),
        ({"a.b": 1, "a": {"b": 2}}, {"a.b": 1}, {}, ValueError, "two tensors named 'a.b'"),
        (ENDLESS, {}, {}, ValueError, "^actual .* contains itself"),
    ],
)
def test_bad_input_names_its_cause(actual, expected, keywords, error, text):
    with pytest.raises(error, match=text):
        tolera.assert_close(actual, expected, **keywords)


def test_diff_gives_the_report_of_the_command(tmp_path, tail_bug):
    paths = tmp_path / "actual.npz", tmp_path / "expected.npz"
    for path, values in zip(paths, tail_bug, strict=True):
        np.savez(path, bias=np.ones(3), out=values)
    command = subprocess.run([os.environ["TOLERA"], "diff", *paths, "--json", "--atol", "0.5"], capture_output=True)
    report = tolera.diff(*paths, atol=0.5)
    assert (report.ok, report.first_jump) == (False, "out")
    assert report.to_dict() == json.loads(command.stdout)
    assert tolera.compare(np.load(paths[0]), np.load(paths[1]), atol=0.5).to_dict() == report.to_dict()


def test_diff_reads_raw_data_and_names_what_it_cannot_read(tmp_path):
    raw = os.fsencode(tmp_path) + b"/caf\xe9.bin"
    with open(raw, "wb") as file:
        file.write(np.arange(6, dtype=np.float32).tobytes())
    assert tolera.diff(raw, raw, dtype=np.float32, shape=(2, 3)).tensors[0].actual.shape == [2, 3]
    with pytest.raises(OSError, match=r"caf.*\.bin"):
        tolera.diff(raw, raw)
    with pytest.raises(FileNotFoundError, match=r"missing\.npy"):
        tolera.diff(raw, tmp_path / "missing.npy")
    with pytest.raises(TypeError, match="actual_path must be a path"):
        tolera.diff(np.ones(2), raw)
    with pytest.raises(TypeError, match="client must be a Dask client"):
        tolera.diff(raw, raw, client=True)
    with pytest.raises(ValueError, match="unknown dtype 'f31'"):
        tolera.diff(raw, raw, dtype="f31")
    with pytest.raises(ValueError, match="byte order, not >f4"):
        tolera.diff(raw, raw, dtype=np.dtype(">f4"))


@pytest.mark.parametrize("other", [-1, 0.5, 1j])
def test_a_list_is_never_rounded_into_agreement(other):
    with pytest.raises(ValueError, match=f"actual holds {2**63 + 1}"):
        tolera.compare([[2**63 + 1, other]], [[2**63, other]], exact=True)
    assert tolera.equal([2**63, other], [2.0**63, other])


def test_pytorchs_checks_may_only_be_switched_off():
    tolera.assert_close([1.0], [1.0], check_device=False, check_layout=False, check_stride=False)
    with pytest.raises(ValueError, match="check_stride"):
        tolera.assert_close([1.0], [1.0], check_stride=True)


@pytest.mark.parametrize(
    ("items", "rounded"),
    [
        ([np.array(2**53 + 1), 0.5], 2**53 + 1),
        ([np.array([2**53 + 1]), np.array([0.5])], 2**53 + 1),
        (collections.deque([np.uint64(2**63 + 1), np.int8(-1)]), 2**63 + 1),
    ],
)
def test_arrays_in_a_list_are_not_rounded_either(items, rounded):
    with pytest.raises(ValueError, match=f"holds {rounded},"):
        tolera.equal(items, np.array(items))


@pytest.mark.filterwarnings("error")
def test_a_list_that_loses_nothing_is_taken():
    assert tolera.allclose([np.float16(1), np.int8(2), np.float16("nan")], [1, 2, np.nan], equal_nan=True)


def test_integers_of_a_tuple_get_no_tolerance_from_its_floats():
    assert statuses((0.5, 10**9 + 50), (0.5, 10**9)) == {"0": "close", "1": "different"}
    assert statuses([[0.5, 7]], [(0.5, 7)]) == {"0.0": "close", "0.1": "close"}
    assert statuses((0.5, 7), np.array([0.5, 7])) == {"": "close"}


def test_a_tensor_report_is_true_only_if_it_passes():
    assert [bool(tensor) for tensor in tolera.compare({"a": 1, "b": 1}, {"a": 1, "b": 2}).tensors] == [True, False]


def test_a_pass_warns_of_a_glob_that_matches_nothing():
    with pytest.warns(UserWarning, match="'wieght' matches no tensor") as caught:
        tolera.assert_close({"bias": 1, "weight": 1}, {"bias": 1, "weight": 2}, only=["bias", "wieght"])
    assert caught[0].filename == __file__


def test_no_wrapper_hides_a_mask():
    masked = np.ma.array([1.0, 2.0], mask=[False, True])

    class Wrapper:
        def __array__(self, dtype=None, copy=None):
            return masked

    for value in (Wrapper(), collections.deque([masked])):
        with pytest.raises(TypeError, match="a masked array"):
            tolera.allclose(value, masked.data)


@pytest.mark.parametrize("dtypes", [("f4", "f4"), ("f4", "bfloat16"), ("f4", "f8"), ("f8", "f8")])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("factor", [-(2.0**-20), 2 + 2.0**-20, 2, 0])
def test_a_relative_error_just_over_one_beats_many_of_one(factor, sign, dtypes):
    expected = np.full(50_000, 0.5 * sign)
    actual = expected * np.resize([1, 0, 2], expected.size)
    actual[40_000] = factor * expected[40_000]
    found = tolera.compare(actual.astype(dtypes[0]), expected.astype(dtypes[1]), diagnose=False).tensors[0].max_rel
    assert (found.value, found.index) == (abs(factor - 1), [1 if factor in (0, 2) else 40_000])
