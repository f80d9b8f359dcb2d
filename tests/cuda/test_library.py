"""What can be known of the real libtolera_cuda.so without a GPU: its machine code, and how it is loaded."""

import os
import re
import subprocess
from importlib import metadata
from pathlib import Path

import pytest

LIBRARY = Path(os.environ["CUDA_LIBRARY"])
MACHINE_CODE = [code for code in os.environ["CUDA_CODE"].split(",") if code.startswith("sm_")]
HOT_KERNELS = {"DenseSqrt": 3, "DenseIsClose": 3, "DenseCount": 6, "DenseTally": 5}


def tool(name):
    return next(file for file in metadata.files(f"nvidia-cuda-{name}") if file.name == name).locate()


def cuobjdump(*options):
    environment = os.environ | {"NVDISASM_PATH": str(tool("nvdisasm").parent)}
    return subprocess.check_output([tool("cuobjdump"), *options, LIBRARY], env=environment, text=True)


@pytest.fixture(scope="module", params=MACHINE_CODE)
def hot_kernels(request):
    """The instructions of each, by its mangled name."""
    names = re.findall(r"Function (\w*Dense\w*):", cuobjdump("-arch", request.param, "--dump-resource-usage"))
    _, *parts = re.split(r"Function : (\w+)", cuobjdump("-arch", request.param, "-sass", "-fun", ",".join(names)))
    kernels = dict(zip(parts[::2], parts[1::2], strict=True))
    assert {kind: sum(kind in name for name in kernels) for kind in HOT_KERNELS} == HOT_KERNELS
    return kernels


def test_hot_kernels_keep_two_loads_of_128_bits_in_flight_for_each_input(hot_kernels):
    for name, code in hot_kernels.items():
        inputs = 1 if "DenseSqrt" in name else 2
        assert len(re.findall(r"\bLDG\.E\.128", code)) >= 2 * inputs, name


def test_hot_kernels_use_no_local_memory(hot_kernels):
    for name, code in hot_kernels.items():
        assert not re.search(r"\b(LDL|STL)\b", code), name


@pytest.fixture(scope="module")
def ptx():
    return cuobjdump("-ptx")


def test_no_product_may_be_fused_and_no_subnormal_is_flushed(ptx):
    # CUDA's own tanh in f64 makes a power of two with a quick f32 instruction.
    ptx = "".join(
        part for part in re.split(r"(?m)^(?=\.(?:func|entry|visible|weak))", ptx) if "in_f644Tanh" not in part[:80]
    )
    # The assembler may fuse only those sums and products that name no rounding mode.
    assert re.search(r"\bmul\.rn\.f32", ptx)
    assert not re.search(r"\b(add|sub|mul)\.f(32|64)", ptx)
    assert not re.search(r"\.(ftz|approx|full)\.f32", ptx)


def test_it_needs_no_library_of_cuda():
    needed = subprocess.check_output(["ldd", LIBRARY], text=True)
    assert "libc.so" in needed
    assert "libcu" not in needed


def test_only_those_who_ask_for_cuda_learn_that_it_is_missing():
    def info(device):
        environment = {"TOLERA_DEVICE": device, "LD_LIBRARY_PATH": str(LIBRARY.parent), "CUDA_VISIBLE_DEVICES": ""}
        return subprocess.run([os.environ["TOLERA"], "info"], env=environment, capture_output=True, text=True)

    assert info("cpu").returncode == 0
    refusal = info("cuda")
    assert refusal.returncode == 2
    assert "CUDA is not available: found no NVIDIA GPU" in refusal.stderr
