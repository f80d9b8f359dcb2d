"""The fixture `golden`, in real runs of pytest."""

import json
import os
import shutil
import struct
import subprocess
import sys
import textwrap
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import tolera
from tolera._golden import Golden
from tolera._golden_files import file_stem

ONES = np.ones(4, np.float32)

SUITE = """
    import os
    import numpy as np
    import pytest

    SCALE, LENGTH = float(os.environ.get("SCALE", 1)), int(os.environ.get("LENGTH", 4))

    @pytest.mark.parametrize("label", ["a", "A", "a/b", "a_b", "x" * 300])
    def test_each(golden, label):
        golden.check(np.full(LENGTH, sum(label.encode()) * SCALE))

    class TestGroup:
        def test_several(self, golden):
            golden.check({"w": np.arange(3)})
            golden.check(np.ones(2))
            golden.check(np.ones(5), name="named")
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "test_suite.py").write_text(textwrap.dedent(SUITE))

    def run(*flags, **variables):
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **variables}
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "_tolera_pytest", "-p", "no:cacheprovider", *flags]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout

    return run


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".py"}


def test_a_missing_file_fails_and_is_not_written(run, tmp_path):
    output = run()
    assert "6 failed" in output
    assert "--tolera-update" in output
    assert not files_in(tmp_path)


def test_only_the_flag_writes(run, tmp_path):
    assert "tolera wrote 8 golden files" in run("--tolera-update")
    first = files_in(tmp_path)
    assert len({name.lower() for name in first}) == 8
    assert "6 passed" in run()

    assert "5 failed, 1 passed" in run(SCALE="1.01")
    reshaped = run(LENGTH="5")
    assert "5 failed, 1 passed" in reshaped
    assert "[5]" in reshaped
    assert files_in(tmp_path) == first

    assert "6 passed" in run("--tolera-update", LENGTH="5")
    assert "6 passed" in run(LENGTH="5")


def test_xdist_writes_the_same_files(run, tmp_path):
    pytest.importorskip("xdist")
    assert "tolera wrote 8 golden files" in run("-p", "xdist.plugin", "-n", "2", "--tolera-update")
    assert "6 passed" in run()
    assert "5 failed" in run("-p", "xdist.plugin", "-n", "2", "--tolera-html=pages", SCALE="2")
    assert len(list((tmp_path / "pages").iterdir())) == 5


def test_pages_are_kept_of_failures(run, tmp_path):
    run("--tolera-update")
    output = run("--tolera-html=pages", SCALE="2")
    pages = list((tmp_path / "pages").iterdir())
    assert len(pages) == 5
    assert all(page.name in output and page.read_text().lower().startswith("<!doctype html>") for page in pages)


def check(folder, value, *, update=False, **options):
    golden = Golden(folder, "case", update)
    golden.check(value, **options)
    golden.write(may_replace=True)


@pytest.mark.parametrize(
    "dtype",
    [
        "?",
        "i1",
        "u8",
        ">i4",
        "f2",
        "f8",
        "c8",
        "c16",
        ml_dtypes.bfloat16,
        ml_dtypes.float8_e4m3fn,
        ml_dtypes.float8_e5m2fnuz,
    ],
)
def test_every_value_is_kept_exactly(tmp_path, dtype):
    value = np.arange(24).reshape(4, 6).astype(dtype).T[::-1]
    check(tmp_path, value, update=True)
    check(tmp_path, value.copy(), exact=True, check_dtype=True)
    with pytest.raises(AssertionError):
        check(tmp_path, value[::-1])


def test_the_file_is_plain_safetensors(tmp_path):
    value = np.arange(6, dtype=np.int16).reshape(2, 3).T
    check(tmp_path, {"w": value, "empty": np.empty((0, 2))}, update=True)
    stored = (tmp_path / "case.safetensors").read_bytes()
    (length,) = struct.unpack_from("<Q", stored)
    assert json.loads(stored[8 : 8 + length])["w"] == {"dtype": "I16", "shape": [3, 2], "data_offsets": [0, 12]}
    assert stored[8 + length :] == value.tobytes()


def test_options_are_those_of_assert_close(tmp_path):
    check(tmp_path, ONES, update=True)
    check(tmp_path, ONES * 1.01, rtol=0.02)
    with pytest.raises(AssertionError):
        check(tmp_path, ONES * 1.01, rtol=0.005)


INTEGERS = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
FLOATS = ["f2", "f4", "f8", ml_dtypes.bfloat16, ml_dtypes.float8_e8m0fnu]
FLOATS += [getattr(ml_dtypes, f"float8_{name}") for name in ("e4m3fn", "e4m3fnuz", "e5m2", "e5m2fnuz")]
KINDS = [["?"], INTEGERS, FLOATS, ["c8", "c16"]]


def holds(dtype, former):
    if former in INTEGERS:
        return np.iinfo(dtype).min <= np.iinfo(former).min and np.iinfo(dtype).max >= np.iinfo(former).max
    if former == "?":
        return True
    own, other = ml_dtypes.finfo(dtype), ml_dtypes.finfo(former)
    is_as_fine = own.nmant >= other.nmant and float(own.smallest_subnormal) <= float(other.smallest_subnormal)
    return is_as_fine and float(own.max) >= float(other.max)


@pytest.mark.parametrize(("kind", "former"), [(kind, dtype) for kind in KINDS for dtype in kind], ids=str)
def test_a_dtype_must_hold_all_values_of_the_files(tmp_path, kind, former):
    check(tmp_path, ONES.astype(former), update=True)
    for dtype in (dtype for each in KINDS for dtype in each):
        if dtype in kind and holds(dtype, former):
            check(tmp_path, ONES.astype(dtype), exact=True)
        else:
            with pytest.raises(AssertionError):
                check(tmp_path, ONES.astype(dtype), exact=True)


@pytest.mark.parametrize(("narrow", "wide"), [("int4", "i1"), ("uint2", "u1"), ("float4_e2m1fn", "f4")])
def test_values_below_a_byte_are_narrower_too(tmp_path, narrow, wide):
    value = ONES.astype(getattr(ml_dtypes, narrow))
    check(tmp_path, value, update=True)
    check(tmp_path, value)
    check(tmp_path, ONES.astype(wide), update=True)
    with pytest.raises(AssertionError, match="but was"):
        check(tmp_path, value)


def test_dtypes_are_judged_in_the_pairs_that_the_options_make(tmp_path):
    check(tmp_path, {"ids": np.arange(4), "w": ONES}, update=True)
    narrow = {"ids": np.arange(4), "new": ONES.astype("f2")}
    check(tmp_path, narrow, only="ids")
    for options in ({}, {"rtol": 0.1}, {"noise": True}):
        with pytest.raises(AssertionError, match="is f16, but was f32"):
            check(tmp_path, narrow, rename="new=w", **options)
    with pytest.raises(AssertionError, match="'ids' is f64, but was of another kind: i64"):
        check(tmp_path, {"ids": np.arange(4.0), "w": ONES})


def test_a_text_that_changes_fails(tmp_path):
    check(tmp_path, {"logits": ONES, "answer": "yes"}, update=True)
    check(tmp_path, {"logits": ONES, "answer": "yes"})
    with pytest.raises(AssertionError, match="'answer' is 'no', but was 'yes'"):
        check(tmp_path, {"logits": ONES, "answer": "no"})


def test_what_could_never_pass_replaces_nothing(tmp_path):
    check(tmp_path, ONES, update=True)
    before = files_in(tmp_path)
    with pytest.raises(AssertionError):
        check(tmp_path, ONES * np.nan, update=True)
    assert files_in(tmp_path) == before


def test_a_write_that_fails_leaves_the_old_file(tmp_path):
    check(tmp_path, ONES, update=True)
    before = files_in(tmp_path)
    script = f"""
        import pathlib, resource, numpy
        from tolera._golden import Golden
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        golden = Golden(pathlib.Path({str(tmp_path)!r}), "case", True)
        golden.check(numpy.ones(10_000))
        golden.write(may_replace=True)
    """
    result = subprocess.run([sys.executable, "-B", "-c", textwrap.dedent(script)], capture_output=True, text=True)
    assert "File too large" in result.stderr
    assert files_in(tmp_path) == before


def test_a_name_used_twice_is_compared_the_second_time(tmp_path):
    golden = Golden(tmp_path, "case", True)
    golden.check(ONES, "same")
    with pytest.raises(AssertionError):
        golden.check(ONES * 2, "same")


def test_version_1_still_opens(tmp_path):
    shutil.copy(Path(__file__).with_name("golden-1.safetensors"), tmp_path / "case.safetensors")
    value = {"logits": np.arange(6, dtype=np.float32).reshape(2, 3), "z": np.array([1 + 2j]), "answer": "yes"}
    check(tmp_path, value, exact=True)
    with pytest.raises(AssertionError):
        check(tmp_path, {**value, "answer": "no"})


def test_the_names_of_files_never_change():
    assert file_stem("test_model.TestGroup.test_one[f16-3]") == "test_model.TestGroup.test_one[f16-3]"
    assert file_stem("test_model.test_one[a/B]") == "test_model.test_one[a_B]~d37aebdd16a3"


def test_a_later_version_is_refused(tmp_path):
    check(tmp_path, ONES, update=True)
    path = tmp_path / "case.safetensors"
    path.write_bytes(path.read_bytes().replace(b'"tolera.golden":"1"', b'"tolera.golden":"2"'))
    with pytest.raises(OSError, match="version 2"):
        check(tmp_path, ONES)


def test_the_command_reads_a_golden_file(tmp_path):
    check(tmp_path, ONES, update=True)
    np.save(tmp_path / "out.npy", ONES)
    assert tolera.diff(tmp_path / "out.npy", tmp_path / "case.safetensors", strict=True).ok
