"""check_kernel: bad use, and the report."""

import io
import json
import os
import pickle
import random
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from kernel_checks import checked, planted, randn

import tolera


@pytest.mark.parametrize(
    ("change", "error", "text"),
    [
        (
            {"reference": lambda x: torch.from_numpy(np.exp(x.numpy(), dtype="f4"))},
            ValueError,
            "cannot run in f64.*\n.*assert_close",
        ),
        ({"reference": lambda x: x.view(torch.int32)}, ValueError, "cannot run in f64"),
        (
            {"reference": lambda x: (x, x)},
            ValueError,
            r"returns output, but the reference returns output\[0\], output\[1\]",
        ),
        ({"reference": lambda x: None}, ValueError, "returns no tensor and changes no argument"),
        ({"reference": lambda x: x * torch.nan}, ValueError, "nothing finite"),
        ({"reference": F.dropout}, ValueError, "the reference draws random numbers"),
        (
            {"reference": lambda x: x + torch.tensor(np.random.default_rng().random(64) * 9)},
            ValueError,
            "reference draws",
        ),
        (
            {"reference": lambda x: x + torch.randn(64, generator=torch.Generator().manual_seed(0))},
            ValueError,
            "draws random numbers: it gives other results in f64",
        ),
        ({"kernel": F.dropout}, ValueError, "the kernel draws random numbers"),
        ({"kernel": None}, TypeError, "kernel must be a function"),
        ({"args": (np.ones(3), 2)}, TypeError, "no argument is a PyTorch tensor"),
        ({"args": (torch.eye(2).to_sparse(),)}, TypeError, "no dense tensor"),
        ({"args": {"x": 1}}, TypeError, "give a mapping as kwargs"),
        ({"vary": ["sizes"]}, ValueError, "vary takes 'dtype'.*'sizes' is neither"),
        ({"scratch": [1]}, ValueError, "scratch takes positions and keywords"),
        ({"slack": 0}, ValueError, "slack is 0"),
        ({"seed": -1}, ValueError, "seed is -1"),
    ],
)
def test_bad_use_gets_a_clear_error(change, error, text):
    with pytest.raises(error, match=text):
        tolera.check_kernel(**{"kernel": torch.exp, "reference": torch.exp, "args": (randn(64),)} | change)


def test_a_check_is_seeded_and_leaves_the_random_state_alone():
    def kernel(x):
        torch.rand(1), np.random.rand(), random.random()
        return x.softmax(-1)

    def state():
        return pickle.dumps((torch.get_rng_state().tolist(), np.random.get_state(), random.getstate()))

    before = state()
    with torch.no_grad():
        texts = [
            checked(kernel, partial(torch.softmax, dim=-1), randn(4, 8, grad=True), seed=n).to_json() for n in (0, 0, 1)
        ]
    assert texts[0] == texts[1] != texts[2]
    assert state() == before


def test_the_report_has_text_json_and_a_page_and_pickles():
    name = "</script>\x1b"
    report = checked(lambda x: {name: planted.as_dense(x) + 0}, lambda x: {name: x + 0}, randn(4, 8))
    assert isinstance(report, tolera.Report) and not report
    assert "\x1b" not in str(report) and "transpose" in str(report)
    document = report.to_dict()
    assert (document["schema"], document["ok"], document["kernel"]["outcome"]) == (1, False, "wrong")
    data = json.loads(re.search(r'id="data">(.*?)</script>', report.to_html(), re.DOTALL)[1])
    assert ["when", report.when] in data["remarks"] and not data["ok"]
    copy = pickle.loads(pickle.dumps(report))
    assert (copy.trials, copy.outcome, str(copy), copy.to_html()) == (
        report.trials,
        "wrong",
        str(report),
        report.to_html(),
    )
    scope = {
        "tolera": tolera,
        "kernel": lambda x: planted.as_dense(x),
        "reference": torch.clone,
        "args": (randn(4, 8),),
    }
    with pytest.raises(AssertionError, match="wrong in 1 of 3"):
        eval(report.smallest.call, scope)


def test_a_long_check_shows_progress_on_a_terminal_only(monkeypatch):
    monkeypatch.setattr("tolera.kernels._progress._SECONDS_OF_QUIET", 0)
    for is_terminal in (True, False):
        stream = io.StringIO()
        stream.isatty = partial(bool, is_terminal)
        monkeypatch.setattr(sys, "stderr", stream)
        checked(torch.exp, torch.exp, randn(8), vary=["size"])
        assert ("size 8 -> 7" in stream.getvalue()) == is_terminal


def test_a_crash_names_its_trial_last_even_under_pytest(tmp_path):
    test = """if True:
        import ctypes, sys, tolera
        assert "torch" not in sys.modules
        import torch

        def test_it():
            tolera.check_kernel(lambda x: x + 0 if len(x) != 7 else ctypes.string_at(0), lambda x: x + 0, torch.ones(8))
    """
    (tmp_path / "test_crash.py").write_text(test)
    command = [sys.executable, "-m", "pytest", "-p", "_tolera_pytest", "-p", "no:cacheprovider", "test_crash.py"]
    ended = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    )
    assert ended.returncode < 0
    assert ended.stderr.splitlines()[-1] == "tolera.check_kernel: the process ended in the trial 'size 8 -> 7'"
