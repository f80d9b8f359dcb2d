"""The report and the judges, beside `equal` on as many bytes. Prints JSON: report_speed.py [REGEX of the cases]"""

import functools
import json
import re
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from measure import Call, seconds_per_call

import tolera

ELEMENTS = 1 << 25
COLUMNS = 4096
VOCABULARY = 50_000
ROUNDS = 9
# So many are read again and again, through a stride of 0. A shorter row would be copied first.
CACHED_ELEMENTS = 1 << 16
DTYPES = {
    "f64": torch.float64,
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "fp8": torch.float8_e4m3fn,
    "fp8 e5m2": torch.float8_e5m2,
    "i8": torch.int8,
    "i32": torch.int32,
    "i64": torch.int64,
    "c64": torch.complex64,
}


@dataclass(frozen=True)
class Case:
    work: str
    dtypes: str
    target: float
    make: Callable[[], list[Any]]
    run: Callable[..., object]
    in_cache: bool = True
    # As what PyTorch is to do, and how many times as fast tolera is to be.
    peer: Callable[..., object] | None = None
    peer_target: float = 0


@functools.cache
def normal(seed: int) -> Any:
    return torch.randn(ELEMENTS // COLUMNS, COLUMNS, generator=torch.Generator().manual_seed(seed))


def stored(values: Any, dtype: str) -> Any:
    if dtype.startswith("i"):
        values = (values * 20).round()
    if dtype == "c64":
        values = torch.complex(values, values.flip(0))
    return values.to(DTYPES[dtype], copy=True)


def identical(dtype: str) -> list[Any]:
    return [stored(normal(0), dtype), stored(normal(0), dtype)]


def noisy(actual: str, expected: str) -> list[Any]:
    """The noise does not shrink with the value, so that small results of a kernel are wrong in sign too."""
    noise = {"f32": 5e-7, "c64": 5e-7, "f16": 2e-4, "bf16": 2e-3}.get(min(actual, expected, key=digits_of), 0.02)
    return [stored(normal(0) + noise * normal(1), actual), stored(normal(0), expected)]


def rounded(actual: str, expected: str) -> list[Any]:
    """Each side has rounded the same values once or twice."""
    truth = normal(0).double()
    return [stored(truth * (1 + 1e-7 * normal(1)), actual), stored(truth, expected)]


@functools.cache
def products() -> list[Any]:
    """A matrix product in f32, summed in two orders. Its small results have the error of its large ones."""
    left, right = normal(0)[:, :256], normal(1)[:256]
    return [left @ right, left[:, 100:] @ right[100:] + left[:, :100] @ right[:100]]


def product(actual: str, expected: str) -> list[Any]:
    return [stored(side, dtype) for side, dtype in zip(products(), (actual, expected), strict=True)]


def two_steps() -> list[Any]:
    """Each value has been multiplied by a factor that is off by up to half an epsilon, and then rounded."""
    return [stored(normal(0) * (1 + 0.004 * normal(1).erf()), "bf16"), stored(normal(0), "bf16")]


def product_with_baseline() -> list[Any]:
    return [*product("bf16", "f32"), stored(products()[1], "bf16")]


def after_relu() -> list[Any]:
    return [side.relu() for side in products()]


def digits_of(dtype: str) -> float:
    return 0 if dtype.startswith("i") else -torch.finfo(DTYPES[dtype]).eps


def transposed(dtype: str) -> list[Any]:
    actual, expected = noisy(dtype, dtype)
    return [actual, expected.T.contiguous().T]


def with_baseline(truth: str) -> list[Any]:
    return [*noisy("bf16", truth), stored(normal(0) + 2e-3 * normal(1).flip(0), "bf16")]


def logits() -> list[Any]:
    count = ELEMENTS // VOCABULARY * VOCABULARY
    return [side.flatten()[:count].view(-1, VOCABULARY) for side in noisy("bf16", "f32")]


def passing(actual: Any, expected: Any, baseline: Any = None, **options: Any) -> None:
    if not tolera.compare(actual, expected, baseline=baseline, **options).ok:
        raise RuntimeError("a benchmarked comparison failed")


def asserted(actual: Any, expected: Any, baseline: Any) -> None:
    tolera.assert_close(actual, expected, baseline=baseline)


def flash_attention_rule(actual: Any, truth: Any, baseline: Any) -> object:
    return (actual - truth).abs().max() <= 2 * (baseline - truth).abs().max()


def torch_kl(actual: Any, expected: Any) -> object:
    logs = [side.float().log_softmax(-1) for side in (actual, expected)]
    return torch.nn.functional.kl_div(*logs, log_target=True, reduction="batchmean")


def tolerances_for(*dtypes: str) -> dict[str, Any]:
    tolerances = {
        "i8": (0, 4),
        "fp8": (0.125, 0.125),
        "fp8 e5m2": (0.25, 0.125),
        "bf16": (1.6e-2, 0.02),
        "f16": (1e-3, 2e-3),
    }
    rtol, atol = tolerances.get(min(dtypes, key=digits_of), (1.3e-6, 1e-5))
    return {"rtol": rtol, "atol": atol}


def cases() -> Iterator[Case]:
    bind = functools.partial
    default = "`assert_close`, no options"
    for actual, expected, target in (("f32", "f32", 0.8), ("bf16", "bf16", 0.7), ("bf16", "f32", 0.7)):
        of = actual if actual == expected else f"{actual} against {expected}"
        yield Case(default, f"{of}, rounded", target, bind(rounded, actual, expected), tolera.assert_close, False)
        yield Case(default, f"{of}, a product", target, bind(product, actual, expected), tolera.assert_close, False)
    yield Case(default, "f32, a product after ReLU", 0.8, after_relu, tolera.assert_close, False)
    yield Case(default, "bf16, two roundings", 0.7, two_steps, tolera.assert_close, False)
    yield Case(default, "bf16, several roundings", 0.7, bind(noisy, "bf16", "bf16"), tolera.assert_close, False)
    for dtype in ("f32", "bf16"):
        yield Case("`compare`, no options", f"{dtype}, a product", 0, bind(product, dtype, dtype), passing, False)
    for actual, expected in (("bf16", "f32"), ("f32", "f64")):
        check = bind(tolera.assert_close, noise=True)
        yield Case(
            "`assert_close`, `noise=True`",
            f"{actual} against {expected}, rounded",
            0.5,
            bind(rounded, actual, expected),
            check,
            False,
        )
        if actual == "bf16":
            of = "bf16 against f32, a product"
            yield Case("`assert_close`, `noise=True`", of, 0.5, bind(product, actual, expected), check, False)
        by_noise = bind(passing, noise=True)
        yield Case(
            "`compare`, `noise=True`",
            f"{actual} against {expected}",
            0.5,
            bind(noisy, actual, expected),
            by_noise,
            False,
        )
    for dtype in ("f32", "bf16", "fp8", "i8", "i64", "f16", "f64", "i32", "c64"):
        yield Case("Identical tensors", dtype, 0.9, bind(identical, dtype), passing)
    for dtype in ("f32", "f16", "bf16"):
        check = bind(tolera.assert_close, **tolerances_for(dtype))
        yield Case("`assert_close`, a tolerance", dtype, 0.85, bind(noisy, dtype, dtype), check)
    alike = {"f32": 0.8, "f16": 0.6, "bf16": 0.6, "fp8": 0.4, "fp8 e5m2": 0.25, "i8": 0.25, "c64": 0.4}
    for dtype, target in alike.items():
        yield Case("The report", dtype, target, bind(noisy, dtype, dtype), bind(passing, **tolerances_for(dtype)))
    for actual, expected, target in (("bf16", "f32", 0.6), ("f32", "f64", 0.6), ("f16", "bf16", 0.4)):
        report = bind(passing, **tolerances_for(actual, expected))
        yield Case("The report", f"{actual} against {expected}", target, bind(noisy, actual, expected), report)
    for dtype in ("f32", "bf16"):
        report = bind(passing, **tolerances_for(dtype))
        yield Case("The report, one side transposed", dtype, 0.35, bind(transposed, dtype), report, in_cache=False)
    yield Case(
        "`assert_close`, `baseline=`", "bf16 against f32, a product", 0.4, product_with_baseline, asserted, False
    )
    for truth in ("f32", "f64"):
        inputs = bind(with_baseline, truth)
        yield Case("`--baseline`", f"bf16 against {truth}", 0.4, inputs, passing, False, flash_attention_rule, 5)
    by_kl = bind(passing, logits="*", max_kl=0.01)
    yield Case("`--logits`", "bf16 against f32", 0.15, logits, by_kl, False, torch_kl, 3)


@functools.cache
def ones() -> Any:
    return torch.ones(2, 2 * ELEMENTS)


def reading(size_bytes: int) -> Call:
    first, second = ones()[:, : size_bytes // 8]
    return lambda: tolera.equal(first, second)


def elements_per_nanosecond(case: Case, inputs: list[Any]) -> float:
    repeated = [side.flatten()[:CACHED_ELEMENTS].expand(ELEMENTS // CACHED_ELEMENTS, -1) for side in inputs]
    return ELEMENTS / statistics.median(seconds_per_call(lambda: case.run(*repeated), 1) for _ in range(ROUNDS)) / 1e9


def measure(case: Case) -> dict[str, Any]:
    inputs = case.make()
    size_bytes = sum(side.nbytes for side in inputs)
    calls = [lambda: case.run(*inputs), reading(size_bytes)]
    if case.peer:
        calls.append(functools.partial(case.peer, *inputs))
    turns = [[seconds_per_call(call, 1) for call in calls] for _ in range(ROUNDS + 1)][1:]
    return {
        "work": case.work,
        "dtypes": case.dtypes,
        "target": case.target,
        "share": statistics.median(turn[1] / turn[0] for turn in turns),
        "reading": size_bytes / statistics.median(turn[1] for turn in turns) / 1e9,
        "times_peer": statistics.median(turn[2] / turn[0] for turn in turns) if case.peer else None,
        "peer_target": case.peer_target,
        "in_cache": elements_per_nanosecond(case, inputs) if case.in_cache else None,
    }


if __name__ == "__main__":
    pattern = sys.argv[1] if len(sys.argv) > 1 else ""
    for each in cases():
        if re.search(pattern, f"{each.work}, {each.dtypes}"):
            print(json.dumps(measure(each)), flush=True)
