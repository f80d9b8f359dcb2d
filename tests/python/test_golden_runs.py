"""Which golden files a run of pytest must check, and which it may change."""

import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tolera._golden_files import file_stem

HEAD = """
import os, unittest
import numpy as np
import pytest

LATER = "LATER" in os.environ
VALUE = np.full(3, 2.0 if LATER else 1.0)
ONES = np.ones(3)
"""


@pytest.fixture
def run(tmp_path):
    def run(suite, *flags, later=False, plugins=("_tolera_pytest",)):
        """The tests that fail, and the output."""
        (tmp_path / "test_s.py").write_text(HEAD + textwrap.dedent(suite))
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **({"LATER": "1"} if later else {})}
        loaded = [f"-p{plugin}" for plugin in ("no:cacheprovider", *plugins)]
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-rfE", *loaded, *flags]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        lines = [line.split() for line in result.stdout.splitlines() if line.startswith(("FAILED", "ERROR"))]
        assert result.returncode == bool(lines), result.stdout + result.stderr
        return {words[1].removeprefix("test_s.py::") for words in lines}, result.stdout

    return run


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".py"}


@pytest.fixture(params=["alone", "xdist"])
def workers(request):
    if request.param == "alone":
        return []
    pytest.importorskip("xdist")
    return ["-pxdist.plugin", "-n2"]


DROPPED = """
    @pytest.mark.parametrize("label", ["a", "A", "a/b", "a_b", "x" * 95, "x" * 96])
    def test_each_label_in_turn(golden, label):
        golden.check(ONES)
        if not LATER or label in ("a", "a_b", "x" * 95):
            golden.check(ONES, "a name")

    def test_loop(golden):
        for _ in range(2 if LATER else 3):
            golden.check(ONES)

    def test_loop_too(golden):
        golden.check(ONES)

    def test_no_fixture(request):
        if not LATER:
            request.getfixturevalue("golden").check(ONES)

    @pytest.mark.parametrize("checks", [True, not LATER], ids=["kept", "dropped"])
    def test_teardown(golden, request, checks):
        request.addfinalizer(lambda: checks and golden.check(ONES))

    def test_skips(golden):
        if LATER:
            pytest.skip()
        golden.check(ONES)

    @pytest.mark.xfail(LATER, reason="")
    def test_known_to_fail(golden):
        assert not LATER
        golden.check(ONES)

    class TestOld(unittest.TestCase):
        @pytest.fixture(autouse=True)
        def use(self, golden):
            self.golden = golden

        def test_skips(self):
            if LATER:
                self.skipTest("")
            self.golden.check(ONES)

    if not LATER:
        def test_removed(golden):
            golden.check(ONES)
"""
DROPPING = {"test_loop", "test_no_fixture", "test_teardown[dropped]"}
DROPPING |= {f"test_each_label_in_turn[{label}]" for label in ("A", "a/b", "x" * 96)}


def test_a_file_that_its_test_no_longer_checks_fails_until_it_is_set_aside(run, tmp_path, workers):
    assert not run(DROPPED, "--tolera-update")[0]
    (tmp_path / "test_s.test_loop-input.safetensors").write_bytes(b"\2\0\0\0\0\0\0\0{}")  # the user's own
    before = files_in(tmp_path)
    failed, output = run(DROPPED, *workers, later=True)
    assert failed == DROPPING and "test_s.test_loop#3.safetensors" in output
    assert not run(DROPPED, "--tolera-update", "--setup-only", later=True)[0]
    assert not run(DROPPED, "--tolera-update", "-k", "loop_too", later=True)[0]
    assert files_in(tmp_path) == before

    failed, output = run(DROPPED, *workers, "--tolera-update", later=True)
    after = files_in(tmp_path)
    assert not failed and output.count(".unused") == sum(name.endswith(".unused") for name in after) == len(DROPPING)
    assert {name.removesuffix(".unused"): contents for name, contents in after.items()} == before
    assert not run(DROPPED, later=True)[0]


def test_files_that_do_not_name_their_test_are_known_by_their_own_names(run, tmp_path):
    suite = """
        @pytest.mark.parametrize("label", ["a", "b", "a/b", "a_b", "x" * 95, "x" * 96, "y" * 95])
        def test_each_label_in_turn(label):
            pass
    """
    for check in ("[a]-name", "[a/b]#2", f"[{'x' * 95}]", f"[{'x' * 95}]#2", f"[{'y' * 95}]", "[bc]"):
        name = file_stem(f"test_s.test_each_label_in_turn{check}") + ".safetensors"
        shutil.copy(Path(__file__).with_name("golden-1.safetensors"), tmp_path / name)
    failed, output = run(suite)
    assert failed == {f"test_each_label_in_turn[{label}]" for label in ("a", "a/b", "x" * 95, "y" * 95)}
    assert file_stem(f"test_s.test_each_label_in_turn[{'x' * 95}]#2") in output


FAILING_LATER = """
    @pytest.fixture
    def fails_at_the_end():
        yield
        assert not LATER

    def test_call(golden):
        golden.check(VALUE)
        if LATER:
            golden.check(VALUE, "new")
        assert not LATER
        golden.check(VALUE, "not reached")

    def test_teardown(fails_at_the_end, golden):
        golden.check(VALUE)

    def test_second_check(golden):
        golden.check(VALUE)
        golden.check(VALUE * np.nan if LATER else VALUE)

    @pytest.mark.parametrize("", [pytest.param(marks=pytest.mark.xfail(LATER, reason="", strict=s)) for s in (0, 1)])
    def test_known_to_fail(golden):
        golden.check(VALUE)

    def test_skips(golden):
        golden.check(VALUE)
        if LATER:
            pytest.skip()

    def test_subtest(golden, subtests):
        golden.check(VALUE)
        with subtests.test():
            assert not LATER
"""


def test_only_a_test_that_passes_replaces_its_files(run, tmp_path, workers):
    assert not run(FAILING_LATER, "--tolera-update")[0]
    before = files_in(tmp_path)
    failed, output = run(FAILING_LATER, *workers, "--tolera-update", later=True)
    assert {"test_call", "test_teardown", "test_second_check"} <= failed
    assert files_in(tmp_path) == before and "did not write 8 golden files" in output


def test_the_file_has_the_value_as_it_was_checked_and_a_test_may_skip_afterwards(run):
    suite = """
        def test_it(golden):
            value = np.ones(3)
            golden.check(value)
            value += 1
            pytest.skip()
    """
    assert "tolera wrote 1 golden file" in run(suite, "--tolera-update")[1]
    assert not run(suite)[0]


def test_a_file_that_cannot_be_written_is_an_error_of_its_test(run, tmp_path):
    (tmp_path / "test_s.test_it.safetensors").mkdir()
    failed, output = run("def test_it(golden): golden.check(ONES)", "--tolera-update")
    assert failed == {"test_it"} and "Is a directory" in output


@pytest.mark.parametrize("plugins", [("other", "_tolera_pytest"), ("_tolera_pytest", "other")])
def test_another_plugins_fixture_keeps_its_name(run, tmp_path, plugins):
    other = "import pytest\n@pytest.fixture(name='golden', scope='session', params='ab')\ndef theirs(): return 'theirs'"
    (tmp_path / "other.py").write_text(other)
    suite = """
        def test_both(golden, tolera_golden):
            assert golden == "theirs"
            tolera_golden.check(ONES)
    """
    failed, output = run(suite, "--tolera-update", plugins=plugins)
    assert not failed and "2 passed" in output and len(files_in(tmp_path)) == 2


def test_a_conftest_may_wrap_the_fixture(run, tmp_path):
    (tmp_path / "conftest.py").write_text("import pytest\n@pytest.fixture\ndef golden(golden): return [golden]")
    assert not run("def test_it(golden, tolera_golden): assert golden == [tolera_golden]")[0]
