"""The operators that models spend their time in, beside PyTorch and beside the speed of memory."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch
from measure import Call, Row, race
from torch.nn import functional

import tolera
from tolera import ops

ROUNDS = 15
WIDTH = 4096
# One tensor stays in the cache, and the other takes 256 MiB.
ROW_COUNTS = (64, 16384)


def close_to(right: Any, tolerance: float) -> Callable[[Any], bool]:
    """A limit has no result to check, and gives a bool."""
    return lambda result: result is True or bool(torch.allclose(result.float(), right, rtol=tolerance, atol=tolerance))


def function_rows(rows: int) -> Iterator[Row]:
    x, out, weight = torch.randn(rows, WIDTH), torch.empty(rows, WIDTH), torch.randn(WIDTH)
    positive = x.abs()
    arguments: dict[str, tuple[Any, ...]] = dict.fromkeys(("exp", "sin", "tanh", "gelu", "silu"), (x,))
    arguments |= {
        "log": (positive,),
        "softmax": (x, -1),
        "rms_norm": (x, (WIDTH,), weight),
        "layer_norm": (x, (WIDTH,), weight, weight),
    }
    for name, given in arguments.items():
        calls: dict[str, Call] = {}
        if name.endswith("_norm"):
            # PyTorch has no form that writes to a given tensor, so both allocate.
            calls = {
                "tolera": functools.partial(getattr(ops, name), *given),
                "PyTorch": functools.partial(getattr(functional, name), *given),
            }
        else:
            calls = {
                "tolera": functools.partial(getattr(ops, name), *given, out=out),
                "PyTorch": functools.partial(getattr(torch.ops.aten, name), *given, out=out),
            }
        right = torch.as_tensor(calls["PyTorch"]()).clone()
        yield race(f"`{name}`", f"f32 [{rows}, {WIDTH}]", 0.9, calls, close_to(right, 1e-5), ROUNDS)


def dense_product_row() -> Row:
    a, b, out = (torch.randn(1024, 1024) for _ in range(3))
    calls: dict[str, Call] = {
        "tolera": lambda: ops.matmul(a, b, out=out),
        "PyTorch": lambda: torch.matmul(a, b, out=out),
    }
    return race("`matmul`", "f32, 1024 cubed", 0.6, calls, close_to(a @ b, 1e-3), ROUNDS)


def reading(size_bytes: int) -> Call:
    """`equal` reads a little faster than a plain loop does."""
    first, second = torch.ones(2, size_bytes // 8)
    return lambda: tolera.equal(first, second)


def matrix_vector_rows() -> Iterator[Row]:
    x = torch.randn(1, WIDTH).half()
    weights = (torch.randn(32768, WIDTH) / 64).half()
    calls: dict[str, Call] = {"tolera": lambda: ops.mm(x, weights.T), "reading": reading(weights.nbytes)}
    yield race("Matrix times vector", "f16", 0.7, calls, close_to(x.float() @ weights.T.float(), 1e-2), ROUNDS)
    whole = torch.randint(-128, 128, (65536, WIDTH), dtype=torch.int8)
    scales = (torch.rand(65536, WIDTH // 32) / 4096).half()
    right = x.float() @ (whole.view(65536, -1, 32) * scales.float()[..., None]).flatten(1).T
    calls = {
        "tolera": lambda: ops.weight_quant_matmul(x, whole.T, scales.T, group_size=32),
        "reading": reading(whole.nbytes + scales.nbytes),
    }
    yield race("Matrix times vector", "i8 in groups of 32", 0.7, calls, close_to(right, 1e-2), ROUNDS)


def copying_rows() -> Iterator[Row]:
    x, out = torch.randn(ROW_COUNTS[1], WIDTH), torch.empty(ROW_COUNTS[1], WIDTH)
    halves, order = [half.contiguous() for half in x.chunk(2, 1)], torch.randperm(len(x))
    limits: dict[str, Call] = {
        "copying": lambda: ops.copy(out, x) is out,
        "PyTorch's copying": lambda: out.copy_(x) is out,
    }
    calls = limits | {"tolera": lambda: ops.cat(halves, 1, out=out)}
    yield race("`cat`", "f32", 0.8, calls, close_to(x, 0), ROUNDS)
    calls = limits | {"tolera": lambda: ops.index_select(x, 0, order, out=out)}
    yield race("`index_select`", "f32", 0.8, calls, close_to(x[order], 0), ROUNDS)


def all_rows() -> Iterator[Row]:
    torch.manual_seed(0)
    for rows in ROW_COUNTS:
        yield from function_rows(rows)
    yield dense_product_row()
    yield from matrix_vector_rows()
    yield from copying_rows()
