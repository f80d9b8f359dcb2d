"""Starts the tolera command. It stands outside the package, so that the command never waits for NumPy to load."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "tolera", "bin", "tolera")
    # Python ignores SIGPIPE, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, ["tolera", *sys.argv[1:]])
