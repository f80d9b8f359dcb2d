"""A signal at any step of a file's replacement leaves the old file or the new one, and nothing else."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
OLD = "# tolera map 1\n"
NEW = OLD + "actual\texpected\tlayout\n(unnamed)\t(unnamed)\t\n"
SAVE = "import tolera; tolera.diff('a.npy', 'a.npy', save_map='map')"
TOLERA = os.environ.get("TOLERA", ROOT / "build/develop/src/cli/tolera")
COMMANDS = {"command": [TOLERA, "diff", "a.npy", "a.npy", "--save-map", "map"], "python": [sys.executable, "-c", SAVE]}
STEPS = [("", "fsync"), ("", "link"), ("", "rename"), ("1", "open"), ("1", "fsync"), ("1", "rename")]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "interrupting.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", path, Path(__file__).with_name("interrupting.c")], check=True)
    return str(path)


@pytest.fixture
def interrupt(library, tmp_path):
    np.save(tmp_path / "a.npy", np.ones(3))
    (tmp_path / "map").write_text(OLD)

    def interrupt(command, number, named_drafts, step, handler=signal.SIG_DFL):
        """The exit status."""
        variables = {"LD_PRELOAD": library, "SIGNAL": str(int(number)), "NAMED_DRAFTS": named_drafts, "SIGNAL_AT": step}
        prepare = None if number == signal.SIGKILL else lambda: signal.signal(number, handler)
        result = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, preexec_fn=prepare, capture_output=True
        )
        assert sorted(os.listdir(tmp_path)) == ["a.npy", "map"] and (tmp_path / "map").read_text() in (OLD, NEW)
        return result.returncode

    return interrupt


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize(("named_drafts", "step"), STEPS)
@pytest.mark.parametrize("front_end", COMMANDS)
def test_a_signal_ends_the_process_and_leaves_no_draft(interrupt, front_end, named_drafts, step, number):
    assert interrupt(COMMANDS[front_end], number, named_drafts, step) == -number


def test_a_new_file_never_has_another_name(interrupt, tmp_path):
    (tmp_path / "map").unlink()
    assert interrupt(COMMANDS["command"], signal.SIGKILL, "", "link") == -signal.SIGKILL


def test_a_signal_that_is_ignored_or_handled_stays_so(interrupt, tmp_path):
    assert interrupt(COMMANDS["command"], signal.SIGHUP, "1", "fsync", signal.SIG_IGN) == 0
    assert (tmp_path / "map").read_text() == NEW
    handled = f"import signal, sys; signal.signal(signal.SIGTERM, lambda *_: sys.exit(7)); {SAVE}"
    assert interrupt([sys.executable, "-c", handled], signal.SIGTERM, "1", "fsync") == 7


def test_a_signal_afterwards_acts_at_once(interrupt):
    later = f"{SAVE}; import os; os.kill(os.getpid(), 15); os._exit(0)"
    assert interrupt([sys.executable, "-c", later], signal.SIGTERM, "1", "never") == -signal.SIGTERM
