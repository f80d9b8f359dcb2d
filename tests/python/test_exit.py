"""Python exits while a daemon thread is inside tolera."""

import subprocess
import sys

import pytest

PROGRAM = """
import os, sys, threading, time
import numpy as np
import tolera

class Slow:
    def __array__(self, dtype=None, copy=None):
        time.sleep(0.001)
        return np.ones(2)

    def __float__(self):
        time.sleep(0.001)
        return 0.1

class Lingers:
    # Keeps the interpreter in its last phase for long enough that the thread asks for the GIL.
    def __del__(self, sleep=time.sleep):
        sleep(0.15)

x = np.ones(100_000)
swapped = np.ones(10_000, ">f8")
unaligned = np.ones(10_000, "u1, f8")["f1"]
endless = np.broadcast_to(np.ones(4096, np.float32), (2**33, 4096))
started = threading.Event()

def work():
    while True:
        started.set()
        {call}

threading.Thread(target=work, daemon=True).start()
started.wait()
time.sleep(0.02)
sys.modules["lingers"] = Lingers()
sys.exit(7)
"""


@pytest.mark.parametrize(
    "call",
    [
        "tolera.compare(x, x + 1)",
        "tolera.sqrt(x)",
        "tolera.compare(endless, endless)",
        "tolera.ops.reduce_sum(endless)",
        "tolera.allclose(Slow(), Slow())",
        "tolera.compare(1, 1, rtol=Slow())",
        "tolera.equal(swapped, unaligned)",
        "tolera.ops.cast([1.0] * 100, np.float32)",
    ],
)
def test_the_exit_status_is_the_programs_own(call):
    result = subprocess.run([sys.executable, "-c", PROGRAM.format(call=call)], capture_output=True, timeout=120)
    assert (result.returncode, result.stderr) == (7, b"")
