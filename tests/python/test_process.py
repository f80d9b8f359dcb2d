"""Signals, threads, forks, memory and test runners, each in a process of its own."""

import os
import subprocess
import sys
import textwrap

import pytest


def run(code):
    code = "import os, signal, sys, threading\nimport numpy as np\nimport tolera\n" + textwrap.dedent(code)
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()


@pytest.mark.parametrize("threads", ["1", "2"])
def test_ctrl_c_stops_calls_that_would_take_hours(threads, monkeypatch):
    """The signal comes from a Python thread, which can only run because the call has released the GIL."""
    monkeypatch.setenv("TOLERA_THREADS", threads)
    stopped = run("""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        x = np.broadcast_to(np.ones(4096, np.float32), (2**33, 4096))
        for function in (tolera.compare, tolera.allclose, tolera.equal, lambda a, b: tolera.ops.reduce_sum(a)):
            try:
                threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
                function(x, x)
            except KeyboardInterrupt:
                print(function(x[:100], x[:100]) and "stopped")
    """)
    assert stopped.split() == ["stopped"] * 4


def test_a_child_forked_after_a_threaded_call_works():
    output = run("""
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        x = np.arange(4e6)
        tolera.assert_close(x, x)
        if (child := os.fork()) == 0:
            right = tolera.isclose(x, x).all() and tolera.compare(x, x + 1, exact=True).tensors[0].mismatches == x.size
            os._exit(7 if right else 1)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """)
    assert output == "7"


def test_threads_may_call_at_once():
    output = run("""
        from concurrent.futures import ThreadPoolExecutor
        x = np.arange(500_000)
        count = lambda n: tolera.compare(x + (x < n), x).tensors[0].mismatches
        print(list(ThreadPoolExecutor(4).map(count, range(12))))
    """)
    assert output == str(list(range(12)))


def test_assert_close_on_256_mib_needs_under_16_mib():
    kibibytes = run("""
        import resource
        a, b = np.full((2, 8192, 8192), 1, np.float32)
        a.flags.writeable = False
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        tolera.assert_close(a, b)
        tolera.assert_close(a.T, b[::-1])
        b[:, -3:] = 0
        try:
            tolera.assert_close(a, b)
        except AssertionError:
            print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
    """)
    assert int(kibibytes) < 16 * 1024


def test_only_numpy_is_needed():
    output = run("""
        sys.modules["ml_dtypes"] = None
        tolera.assert_close({"w": [1.0]}, {"w": range(1, 2)}, allow_missing=True)
        print([name for name in ("torch", "jax", "dask") if name in sys.modules], end=" ")
        try:
            tolera.ops.cast([1], "bf16")
        except TypeError as error:
            print("ml_dtypes" if "ml_dtypes" in str(error) else error)
    """)
    assert output == "[] ml_dtypes"


@pytest.mark.parametrize("runner", [["pytest", "-p", "no:cacheprovider"], ["unittest"]])
def test_runners_show_the_report_without_our_frames(tmp_path, runner):
    (tmp_path / "test_user.py").write_text(
        "import tolera, unittest\n"
        "class Test(unittest.TestCase):\n"
        "    def test(self):\n"
        "        tolera.assert_close({'bias': [1.0, 2.5]}, {'bias': [1.0, 2.0]})\n"
    )
    result = subprocess.run([sys.executable, "-m", *runner], cwd=tmp_path, capture_output=True, text=True)
    output = result.stdout + result.stderr
    assert result.returncode == 1
    assert "AssertionError" in output
    assert "1 of 2" in output
    assert "_compare.py" not in output


def test_a_trace_replaces_only_a_trace(tmp_path):
    def trace_to(path):
        command = [sys.executable, "-c", "import tolera; tolera.ops.sqrt([4.0])"]
        return subprocess.run(command, env=os.environ | {"TOLERA_TRACE": str(path)}, capture_output=True, text=True)

    trace, notes = tmp_path / "trace.json", tmp_path / "notes.json"
    trace.touch()
    notes.write_text("{}")
    assert [trace_to(trace).returncode for _ in range(2)] == [0, 0] and trace.read_text().count("sqrt") == 1
    assert "is no trace" in trace_to(notes).stderr and notes.read_text() == "{}"
