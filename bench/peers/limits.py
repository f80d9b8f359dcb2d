"""The C++ benchmarks, run and set beside their targets."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

HOT = ("f32", "f16", "bf16")
OTHERS = ("f64", "i8", "u8", "i32", "i64")
MAIN = {"is_close": "IsClose", "equal": "Equal", "data_compare": "DataCompare", "sqrt": "Sqrt"}
# As the case's name, its title and its target.
SHARES = [
    *((case, title, 0.9) for case, title in MAIN.items()),
    ("is_close_row", "IsClose against a broadcast row", 0.8),
    ("is_close_scalar", "IsClose against a scalar", 0.8),
    ("is_close_transposed", "IsClose, one side transposed", 0.35),
    ("add", "Add", 0.8),
    ("lt", "Lt", 0.8),
    ("reduce_sum", "ReduceSum", 0.8),
]
AWKWARD = [
    ("half_nan", "half of the values NaN", 2),
    ("half_neg_inf", "half of the values -inf", 2),
    ("all_wrong", "all mismatching", 2),
    ("on_threshold", "every pair on the threshold", 5),
]
SLOWDOWNS = [
    *((f"x_is_close_{case}", f"IsClose, {title}", most) for case, title, most in AWKWARD),
    *((f"x_report_{case}", f"The report, {title}", most) for case, title, most in AWKWARD),
]

Results = dict[str, dict[str, float]]


def run(program: Path, pattern: str, simd: str = "") -> Results:
    """The counters of each case, by names such as "is_close/f32"."""
    words = [str(program), "--benchmark_format=json", f"--benchmark_filter={pattern}"]
    output = subprocess.run(words, env=os.environ | {"TOLERA_SIMD": simd}, check=True, stdout=subprocess.PIPE).stdout
    return {"/".join(case["name"].split("/")[:2]): case for case in json.loads(output)["benchmarks"]}


def marked(text: str, met: bool) -> str:
    return text if met else f"**{text}** (missed)"


def share(results: Results, name: str, target: float) -> str:
    if name not in results:
        return ""
    return marked(f"{results[name]['ratio']:.2f}", results[name]["ratio"] >= target)


def share_rows(best: Results, avx2: Results) -> Iterator[list[str]]:
    yield ["Work", "Target", *HOT]
    for case, title, target in SHARES:
        yield [title, f"{target}", *(share(best, f"{case}/{dtype}", target) for dtype in HOT)]
    for case, title in MAIN.items():
        yield [f"{title}, `TOLERA_SIMD=avx2`", "0.7", *(share(avx2, f"{case}/{dtype}", 0.7) for dtype in HOT)]


def other_dtype_rows(best: Results) -> Iterator[list[str]]:
    yield ["Work", "Target", *OTHERS]
    for case, title in MAIN.items():
        yield [title, "0.7", *(share(best, f"{case}/{dtype}", 0.7) for dtype in OTHERS)]


def slowdown_rows(best: Results) -> Iterator[list[str]]:
    yield ["Work", "At most", *HOT]
    for case, title, most in SLOWDOWNS:
        factors = (1 / best[f"{case}/{dtype}"]["ratio"] for dtype in HOT)
        yield [title, f"{most}", *(marked(f"{factor:.1f}", factor <= most) for factor in factors)]


def reading_speeds(best: Results) -> tuple[float, float]:
    """The slowest and fastest that the plain loop read two inputs during the run, in GB/s."""
    cases = [case for name, case in best.items() if name.startswith(("equal/", "data_compare/"))]
    speeds = [2 * 2**28 / case["base_ms"] / 1e6 for case in cases]
    return min(speeds), max(speeds)
