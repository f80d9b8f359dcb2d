"""The Python package and the command beside their peers, each peer in its best form."""

import functools
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import ml_dtypes
import numpy as np
import safetensors.torch
import torch
from measure import Call, Row, race
from numba_count import counter_for

import tolera

MIB = 1 << 20
ATOL = 1e-5
# As NumPy's dtype, PyTorch's, and the default rtol.
DTYPES: dict[str, tuple[Any, Any, float]] = {
    "f32": (np.float32, torch.float32, 1.3e-6),
    "f16": (np.float16, torch.float16, 1e-3),
    "bf16": (ml_dtypes.bfloat16, torch.bfloat16, 1.6e-2),
}


class Pair:
    """Normal random values that differ within the tolerance. NumPy and PyTorch see the same memory."""

    def __init__(self, dtype: str, size_bytes: int) -> None:
        self.dtype = dtype
        numpy_dtype, self.torch_dtype, self.rtol = DTYPES[dtype]
        count = size_bytes // np.dtype(numpy_dtype).itemsize
        self.a, self.e = np.empty(count, numpy_dtype), np.empty(count, numpy_dtype)
        self.ta, self.te = self.as_torch(self.a), self.as_torch(self.e)
        torch.manual_seed(0)
        for actual, expected in zip(self.ta.split(MIB), self.te.split(MIB), strict=True):
            values = torch.randn(len(expected))
            expected.copy_(values)
            actual.copy_(values * torch.empty_like(values).uniform_(1 - self.rtol / 4, 1 + self.rtol / 4))

    def as_torch(self, array: Any) -> Any:
        return torch.from_numpy(array.view(np.uint8)).view(self.torch_dtype)

    def isclose_calls(self) -> dict[str, Call]:
        return {
            "tolera": functools.partial(tolera.isclose, self.a, self.e, self.rtol, ATOL),
            "NumPy": functools.partial(np.isclose, self.a, self.e, self.rtol, ATOL),
            "PyTorch": functools.partial(torch.isclose, self.ta, self.te, self.rtol, ATOL),
        }

    def assert_close_calls(self) -> dict[str, Call]:
        tolerances = {"rtol": self.rtol, "atol": ATOL}
        return {
            "tolera": lambda: tolera.assert_close(self.a, self.e, rtol=self.rtol, atol=ATOL),
            "NumPy": lambda: np.testing.assert_allclose(self.a, self.e, self.rtol, ATOL),
            "PyTorch": lambda: torch.testing.assert_close(self.ta, self.te, **tolerances),
        }


def all_true(result: Any) -> bool:
    return bool(np.asarray(result).all())


def did_not_raise(result: object) -> bool:
    return result is None


def isclose_row(pair: Pair) -> Row:
    compiled = torch.compile(lambda a, e: torch.isclose(a, e, pair.rtol, ATOL), dynamic=False)
    jitted = jax.jit(lambda a, e: jax.numpy.isclose(a, e, pair.rtol, ATOL))
    ja, je = jax.device_put(pair.a), jax.device_put(pair.e)
    calls = pair.isclose_calls() | {
        "torch.compile": lambda: compiled(pair.ta, pair.te),
        "jax.jit": lambda: jitted(ja, je).block_until_ready(),
    }
    return race("`isclose`", pair.dtype, 2.5, calls, all_true, rounds=5)


def data_compare_row(pair: Pair) -> Row:
    count = counter_for(pair.dtype)
    a, e = (array if pair.dtype == "f32" else array.view(np.uint16) for array in (pair.a, pair.e))
    calls: dict[str, Call] = {
        "tolera": lambda: tolera.data_compare(pair.a, pair.e, ATOL, pair.rtol),
        "Numba": lambda: count(a, e, np.float32(ATOL), np.float32(pair.rtol)),
    }
    return race("`data_compare`", pair.dtype, 0.95, calls, lambda result: result == 0, rounds=15)


def equal_row(pair: Pair) -> Row:
    twin = pair.as_torch(pair.e.copy())
    calls: dict[str, Call] = {
        "tolera": lambda: tolera.equal(twin, pair.te),
        "PyTorch": lambda: torch.equal(twin, pair.te),
    }
    return race("`equal`", pair.dtype, 1.0, calls, lambda result: result is True, rounds=15)


def sqrt_row(pair: Pair) -> Row:
    x, out = pair.as_torch(pair.e.copy()).abs_(), pair.as_torch(np.empty_like(pair.e))
    roots = x[-MIB:].double().sqrt()

    def is_right(result: Any) -> bool:
        right = bool(torch.allclose(result[-MIB:].double(), roots, rtol=pair.rtol, atol=0))
        out.zero_()
        return right

    calls: dict[str, Call] = {"tolera": lambda: tolera.sqrt(x, out=out), "PyTorch": lambda: torch.sqrt(x, out=out)}
    return race("`sqrt`", pair.dtype, 1.0, calls, is_right, rounds=15)


def large_rows() -> Iterator[Row]:
    for dtype in DTYPES:
        pair = Pair(dtype, 256 * MIB)
        yield isclose_row(pair)
        yield race("`assert_close`", dtype, 25, pair.assert_close_calls(), did_not_raise, rounds=5)
        yield data_compare_row(pair)
        yield equal_row(pair)
        yield sqrt_row(pair)
    tiny = Pair("f32", 64).isclose_calls()
    del tiny["PyTorch"]
    yield race("`isclose`, 16 elements", "f32", 5, tiny, all_true, rounds=15)
    small = Pair("f32", 1024)
    for kind, sides in (("NumPy", (small.a, small.e)), ("PyTorch", (small.ta, small.te))):
        calls: dict[str, Call] = {
            "tolera": functools.partial(tolera.assert_close, *sides),
            "PyTorch": functools.partial(torch.testing.assert_close, small.ta, small.te),
        }
        yield race(f"`assert_close`, no options, 256 elements of {kind}", "f32", 5, calls, did_not_raise, rounds=15)


def size_rows() -> Iterator[tuple[int, Row, Row]]:
    for dtype in DTYPES:
        for size in (1024 * 4**step for step in range(11)):
            pair = Pair(dtype, size)
            rounds = 5 if size < 16 * MIB else 3 if size < 256 * MIB else 0
            yield (
                size,
                race(f"isclose of {size} bytes", dtype, 1, pair.isclose_calls(), all_true, rounds),
                race(f"assert_close of {size} bytes", dtype, 1, pair.assert_close_calls(), did_not_raise, rounds),
            )


def command_row(command: Path) -> tuple[Row, float]:
    """`tolera diff` on two cached checkpoints of 1 GiB, and its peak resident memory in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        pair = Pair("bf16", 1024 * MIB)
        paths = [Path(folder, "actual.safetensors"), Path(folder, "expected.safetensors")]
        for path, values in zip(paths, (pair.ta, pair.te), strict=True):
            layers = {f"layers.{i}.weight": part.view(2048, -1).clone() for i, part in enumerate(values.chunk(64))}
            safetensors.torch.save_file(layers, path)
        subprocess.run(["sync"], check=True)

        def run(*words: str | Path) -> int:
            return subprocess.run([*words, *paths], stdout=subprocess.DEVNULL, check=False).returncode

        calls: dict[str, Call] = {"tolera": lambda: run(command, "diff"), "cat": lambda: run("cat")}
        row = race("`tolera diff`", "bf16", 1 / 1.2, calls, lambda status: status == 0, rounds=11)
        peak = Path(folder, "peak")
        run("/usr/bin/time", "--format=%M", f"--output={peak}", command, "diff")
        return row, int(peak.read_text()) / 1024
