"""What a first user with a GPU meets. Each case has a process of its own, since the driver is loaded once."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

PRELUDE = """
import sys, types, warnings
import numpy as np
import pytest
import tolera
from test_python import CUDA, DRIVER, Relabelled, on_gpu, values_of

def framework(name, **members):
    sys.modules[name] = types.SimpleNamespace(**members)
"""

# In place of the real library, if the build has one, the loader finds a file that is none.
NO_LIBRARY = "import ctypes; ctypes.CDLL = lambda name: __import__('unittest.mock').mock.Mock()\n"


def run(code, first="", **environment):
    result = subprocess.run(
        [sys.executable, "-B", "-c", first + PRELUDE + textwrap.dedent(code)],
        cwd=Path(__file__).parent,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.strip()


FALLBACK = """
    class Hidden(Relabelled):
        # Its memory on the GPU holds other values, so that reading it there shows.
        def __init__(self, values):
            super().__init__(np.full(len(values), -1.0), CUDA, 1)
            self.values = np.array(values)

    class ByDlpack(Hidden):
        def __dlpack__(self, dl_device=None, **options):
            return self.values.__dlpack__(**options) if dl_device == (1, 0) else super().__dlpack__(**options)

    class LikeCupy(Hidden):
        def get(self):
            return self.values

        def __array__(self, dtype=None, copy=None):
            raise TypeError("no implicit copy")

        def __setitem__(self, index, value):
            raise AssertionError

    class LikeJax(Hidden):
        def __array__(self, dtype=None, copy=None):
            return self.values

    class Stubborn(Hidden):
        def __dlpack__(self, stream=None):
            return super().__dlpack__(stream)

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for producer in ByDlpack, LikeCupy, LikeJax:
            tolera.assert_close(producer([4.0, 9.0]), [4.0, 9.0])
            assert not tolera.allclose(producer([4.0]), producer([5.0]))
            assert tolera.sqrt(producer([4.0, 9.0])).tolist() == [2, 3]
    with pytest.raises(RuntimeError, match="CUDA is not available.* a could not be copied to the host"):
        tolera.equal(Stubborn([1.0]), 1)
    with pytest.raises(RuntimeError, match="CUDA is not available.* out must be on the CPU"):
        tolera.sqrt([1.0], out=LikeCupy([1.0]))
    (warning,) = caught
    assert warning.filename == "<string>"
    print(warning.message)
"""


def test_without_the_library_the_producer_copies_to_the_host(tmp_path):
    (tmp_path / "libtolera_cuda.so").touch()
    warning = run(FALLBACK, NO_LIBRARY, LD_LIBRARY_PATH=f"{tmp_path}:{os.environ['LD_LIBRARY_PATH']}")
    assert "It is built only where nvcc is found. tolera copies CUDA tensors to the host" in warning


def test_so_it_does_with_too_old_a_driver():
    assert "no driver new enough (error 35" in run(FALLBACK, SIMULATED_DRIVER_STATUS="35")


def test_too_old_a_gpu_is_named_and_the_others_are_used():
    warning = run(
        FALLBACK + "    assert values_of(tolera.sqrt(on_gpu([4.0]))) == [2]", SIMULATED_CAPABILITY_OF_GPU_1="70"
    )
    assert "GPU 1 (simulated) is an sm_70, and libtolera_cuda.so needs sm_75 or later" in warning


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"SIMULATED_LAUNCH_STATUS_OF_GPU_1": "209"}, "CUDA could not launch a kernel: refused (error 209)"),
        ({"SIMULATED_LOST_BLOCK_OF_GPU_1": "0"}, "a wrong answer in f32"),
        ({"SIMULATED_LOST_BLOCK_OF_GPU_1": "2"}, "a wrong answer in f32"),
    ],
)
def test_a_gpu_on_which_the_kernels_go_wrong_is_not_used(fault, cause):
    warning = run(FALLBACK + "    assert values_of(tolera.sqrt(on_gpu([4.0]))) == [2]", **fault)
    assert f"tolera's kernels failed their self-check on GPU 1 (simulated): {cause}" in warning


def test_work_on_gpu_1_makes_no_context_on_gpu_0():
    contexts = run("""
        x = on_gpu(np.arange(600_000.0), gpu=1)
        assert not tolera.compare({"a": x, "b": x}, {"a": tolera.ops.add(x, 1), "b": np.ones(600_000)}).ok
        assert tolera.allclose(x, x)
        print(bin(DRIVER.simulated_gpus_with_context()))
    """)
    assert contexts == "0b10"


def test_a_result_that_its_framework_would_narrow_is_numpys():
    run("""
        def from_dlpack(result):
            array = np.from_dlpack(Relabelled(result, 1))
            return (array.astype(np.int32) if array.dtype == np.int64 else array).view(Taken)

        class Taken(np.ndarray):
            pass

        x = on_gpu(np.int32([[2**30] * 4, [1] * 4]))
        x.__array_namespace__ = lambda: types.SimpleNamespace(from_dlpack=from_dlpack)
        assert tolera.ops.reduce_sum(x) == 2**32 + 4
        x.array = x.array.T
        wide = tolera.ops.add(x, np.int64([2**40, 0]))
        assert (type(wide), wide.tolist()) == (np.ndarray, [[2**40 + 2**30, 1]] * 4)
        assert type(tolera.ops.add(x, x)) is Taken
    """)


def test_out_takes_an_array_of_cupy():
    run("""
        class ndarray(Relabelled):
            pass

        framework("cupy", ndarray=ndarray)
        memory = on_gpu([-1.0] * 4).array
        out = ndarray(memory[::2], CUDA)
        assert tolera.sqrt(on_gpu([4.0, 9.0]), out=out) is out
        assert memory.tolist() == [2, -1, 3, -1]
    """)


@pytest.mark.parametrize(("status", "is_sticky"), [(700, True), (719, True), (1, False)])
def test_a_sticky_fault_says_so(status, is_sticky):
    message = run(f"""
        tolera.sqrt(on_gpu([4.0]))
        DRIVER.simulated_fault({status})
        with pytest.raises(RuntimeError) as caught:
            tolera.sqrt(on_gpu([4.0]))
        print(caught.value)
    """)
    assert f"(error {status})" in message
    assert ("until the process is restarted" in message) == is_sticky
