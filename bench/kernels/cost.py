"""The time and memory of a check, beside the kernel's own time. Each case runs in a process of its own."""

import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import planted_kernels
import shipped_kernels as formulas
import torch
import torch.nn.functional as F

import tolera

MOST_RUNS, LEAST_SECONDS = 100, 2
MOST_MEMORY, LEAST_MEMORY = 20, 32 * 2**20
# With this, glibc gives freed tensors back at once, so that the resident memory is what is in use.
THRESHOLD = "MALLOC_MMAP_THRESHOLD_"
bf16 = torch.bfloat16


def randn(*shapes: tuple[int, ...], dtype: Any = torch.float32, grad: bool = False) -> list[Any]:
    return [torch.randn(shape).to(dtype).requires_grad_(grad) for shape in shapes]


def layer_norm(eps: float) -> Callable[..., Any]:
    return lambda x, w, b: F.layer_norm(x.float(), w.shape, w.float(), b.float(), eps).to(x.dtype)


def norm_args(rows: int, columns: int) -> list[Any]:
    return randn((rows, columns), (columns,), (columns,), dtype=bf16, grad=True)


# The kernel, the reference and the arguments.
CASES: dict[str, Callable[[], tuple[Any, Any, list[Any]]]] = {
    "small layer norm, bf16": lambda: (layer_norm(1e-5), formulas.layer_norm, norm_args(24, 200)),
    "small layer norm, bf16, wrong": lambda: (layer_norm(1e-6), formulas.layer_norm, norm_args(24, 200)),
    "medium layer norm, bf16": lambda: (layer_norm(1e-5), formulas.layer_norm, norm_args(128, 1024)),
    "medium layer norm, bf16, wrong": lambda: (layer_norm(1e-2), formulas.layer_norm, norm_args(128, 1024)),
    "large layer norm, bf16": lambda: (layer_norm(1e-5), formulas.layer_norm, norm_args(2048, 2048)),
    "large layer norm, bf16, wrong": lambda: (layer_norm(1e-1), formulas.layer_norm, norm_args(2048, 2048)),
    "large ReLU, f32": lambda: (torch.relu, torch.relu, randn((4096, 2048))),
    "large ReLU, bf16, wrong": lambda: (F.leaky_relu, torch.relu, randn((4096, 2048), dtype=bf16)),
    "large ReLU, bf16, imprecise": lambda: (lambda x: x.relu() + 8 - 8, torch.relu, randn((2048, 2048), dtype=bf16)),
    "product, f32": lambda: (torch.matmul, torch.matmul, randn((512, 1024), (1024, 768), grad=True)),
    "attention, f32": lambda: (
        F.scaled_dot_product_attention,
        formulas.attention,
        randn(*[(1, 4, 256, 64)] * 3, grad=True),
    ),
    "attention, f32, wrong": lambda: (
        lambda *args: planted_kernels.attention(*args, bug="padded keys"),
        formulas.attention,
        randn(*[(1, 4, 256, 64)] * 3, grad=True),
    ),
    "LSTM, f32": lambda: (formulas.torch_lstm, formulas.lstm, randn((50, 3, 16), (96, 16), (96, 24), (96,), grad=True)),
}


class Timed:
    """Adds up the time of a function's forward passes. Its backward passes count against the check."""

    def __init__(self, function: Any) -> None:
        self.function, self.seconds = function, 0.0

    def __call__(self, *args: Any) -> Any:
        start = time.process_time()
        try:
            return self.function(*args)
        finally:
            self.seconds += time.process_time() - start


def resident(key: str) -> int:
    return next(
        int(line.split()[1]) << 10
        for line in Path("/proc/self/status").read_text().splitlines()
        if line.startswith(key)
    )


def one_run(reference: Any, args: list[Any]) -> tuple[float, int]:
    """The seconds of the reference in f64 with its gradients, and the bytes of the given inputs and their results."""
    wide = formulas.widen(args)
    start = time.process_time()
    output = formulas.first(reference(*wide))
    gradients = torch.autograd.grad(output, wide, torch.ones_like(output)) if output.requires_grad else ()
    return time.process_time() - start, sum(each.numel() for each in (*args, output, *gradients)) * args[0].itemsize


def intermediate_bytes(reference: Any, args: list[Any]) -> int:
    """Of the largest tensor that the reference keeps for its gradients, if no input is as large: attention's scores."""
    sizes = [0]
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: sizes.append(tensor.numel()), lambda _: None):
        reference(*args)
    return int(max(sizes) * args[0].itemsize) if max(sizes) > max(each.numel() for each in args) else 0


def measure(name: str) -> bool:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    # What PyTorch loads on first use is no cost of a check.
    tolera.check_kernel(torch.exp, torch.exp, randn((4, 4), grad=True), vary=[])
    kernel, reference, args = CASES[name]()
    timed, before = Timed(kernel), resident("VmRSS")
    start = time.process_time()
    try:
        outcome = tolera.check_kernel(timed, reference, args).outcome
    except AssertionError as error:
        outcome = vars(error)["report"].outcome
    seconds, memory = time.process_time() - start - timed.seconds, resident("VmHWM") - before
    run, size = sorted(one_run(reference, args) for _ in range(3))[1]
    is_quick = seconds <= max(MOST_RUNS * run, LEAST_SECONDS)
    fits = memory <= max(MOST_MEMORY * (size + intermediate_bytes(reference, args)), LEAST_MEMORY)
    figures = f"{seconds:5.2f} s {seconds / run:6.0f} runs {memory / 2**20:5.0f} MiB {memory / size:7.1f} times"
    if THRESHOLD in os.environ:
        print(f"  of which in use: {memory / 2**20:.0f} MiB, {memory / size:.1f} times{'' if fits else '  OVER'}")
        return fits
    print(f"{name:32}{outcome:10}{figures}{'' if is_quick else '  OVER'}", flush=True)
    if not fits:
        again = subprocess.run([sys.executable, __file__, name], env=os.environ | {THRESHOLD: "65536"}, check=False)
        fits = again.returncode == 0
    return is_quick and fits


if __name__ == "__main__":
    if len(sys.argv) > 1:
        sys.exit(not measure(sys.argv[1]))
    sys.exit(max(subprocess.run([sys.executable, __file__, name], check=False).returncode for name in CASES))
