"""Planted bugs that plain inputs hide. Each must be found, with a true statement of when it shows."""

import argparse
import fnmatch
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import planted_kernels as eager
import statements
import torch
import torch.nn.functional as F
import triton_kernels as tiled

import tolera


class Family(NamedTuple):
    kernel: Callable[..., Any]
    reference: Callable[..., Any]
    # A letter for each axis of each argument. "g" asks for a gradient; "1", "0" and "i" for ones, zeros and indices.
    arguments: dict[str, str]
    sizes: dict[str, int]
    # Each bug, with what the report must say.
    bugs: dict[str, str]
    dtype: Any = torch.float32


def applied(function: Any) -> Callable[..., Any]:
    return lambda *args, bug="": function.apply(*args, bug)


FAMILIES = {
    "swiglu": Family(
        tiled.swiglu,
        lambda a, b: F.silu(a) * b,
        {"a": "RC", "b": "RC"},
        {"R": 32, "C": 256},
        {
            "strides": "a is not contiguous .* b is not contiguous",
            "strides of b": r"only when b is not contiguous \([^)]*\)$",
            "tail": "only when the number of elements of a is no multiple of 4096$",
            "unmasked store": "elements of a is no multiple of 4096\n.*wrote past the end of a tensor",
            "overflow": "only when there are large values in a$",
            "destroys": "on the given inputs\n.*changed a,",
        },
    ),
    "softmax": Family(
        tiled.softmax,
        lambda x: x.softmax(-1),
        {"x": "RC"},
        {"R": 4, "C": 128},
        {
            "one block": r"only when x.shape\[1\] is over 4096$",
            "no rescaling": r"only when x.shape\[1\] is over 4096$",
            "padding": r"only when x.shape\[1\] is no power of two",
            "no maximum": "only when there are large values in x$",
            "row stride": r"only when x is not contiguous \(with padded rows\)$",
            "column stride": r"only when x is not contiguous \(transposed, strided\)$",
        },
        torch.float16,
    ),
    "layer_norm": Family(
        tiled.layer_norm,
        lambda x, w: F.layer_norm(x, w.shape, w),
        {"x": "RC", "w": "C"},
        {"R": 4, "C": 128},
        {
            "padded variance": r"only when x.shape\[1\] is no power of two$",
            "mean of block": r"only when x.shape\[1\] is no power of two$",
            "unmasked load": r"is no power of two\n.*reads memory outside its arguments",
            "capped block": r"only when x.shape\[1\] is over 1024\n.*never wrote",
            "epsilon outside": "the values are small",
            "narrow squares": "only when there are large values in x; in f16, but not in f32$",
            "strides of w": r"only when w is not contiguous \(strided\)",
        },
        torch.float16,
    ),
    "matmul": Family(
        tiled.matmul,
        lambda a, b: a @ b,
        {"a": "MK", "b": "KN"},
        {"M": 32, "K": 128, "N": 24},
        {
            "inner tail": r"only when a.shape\[1\] is no multiple of 128$",
            "last block only": r"only when a.shape\[1\] is over 128$",
            "unmasked rows": r"a.shape\[0\] is no multiple of 32\n.*wrote past the end",
            "strides of b": "only when b is not contiguous",
        },
    ),
    "rms_norm": Family(
        applied(eager.RmsNorm),
        eager.rms_norm_reference,
        {"x": "RCg", "w": "C1g"},
        {"R": 16, "C": 256},
        {
            "epsilon": "the values are small",
            "no epsilon": "a row is all zero",
            "one less": "on the given inputs",
            "uniform upstream": "only when the upstream gradient is not uniform$",
            "upstream strides": "only when the upstream gradient is not contiguous",
            "no weight": "only when w has other values than the given ones$",
            "first rows": r"only when x.shape\[0\] is over 64$",
            "destroys in backward": "on the given inputs\n.*changed x,",
        },
        torch.bfloat16,
    ),
    "cross_entropy": Family(
        applied(eager.CrossEntropy),
        lambda logits, targets: F.cross_entropy(logits, targets),
        {"logits": "RCg", "targets": "Ri"},
        {"R": 16, "C": 100},
        {
            "ignores upstream": "only when the upstream gradient is not all ones$",
            "log of softmax": "only when there are large values in logits$",
        },
    ),
    "row_max": Family(
        applied(eager.RowMax),
        lambda x: x.amax(-1),
        {"x": "RCg"},
        {"R": 16, "C": 100},
        {"all ties": "equal values in a row", "starts at zero": r"when x.shape\[1\] is (1|under)"},
    ),
    "attention": Family(
        eager.attention,
        eager.attention_reference,
        {"q": "HTDg", "k": "HTDg", "v": "HTDg"},
        {"H": 2, "T": 64, "D": 32},
        {
            "padded keys": r"only when q.shape\[1\] is no multiple of 64$",
            "no rescaling": r"only when q.shape\[1\] is over 64$",
            "fixed scale": r"when q.shape\[2\] changes from 32$",
        },
        torch.bfloat16,
    ),
    "add_into": Family(
        eager.add_into,
        lambda x, y, out: torch.add(x, y, out=out),
        {"x": "N", "y": "N", "out": "N0"},
        {"N": 1024},
        {
            "accumulates": "on the given inputs\n.*never wrote",
            "storage offset": "only when x does not start at the beginning of its storage$",
            "whole vectors": r"only when x.shape\[0\] is no multiple of 8\n.*wrote past the end of out",
        },
    ),
    "transposed": Family(eager.transposed, lambda x: x.T, {"x": "NN"}, {"N": 32}, {"square": r"x.shape\[1\] alone"}),
    "embedding_bag": Family(
        eager.embedding_bag,
        lambda table, indices: F.embedding_bag(indices, table, mode="sum"),
        {"table": "CDg", "indices": "RLi"},
        {"C": 50, "D": 16, "R": 12, "L": 6},
        {"strides of indices": "only when indices is not contiguous"},
    ),
    "normalize": Family(
        eager.normalize,
        lambda x: F.normalize(x, dim=-1),
        {"x": "RC"},
        {"R": 16, "C": 100},
        {"zero norm": "only when a row is all zero$"},
    ),
}


def report_of(kernel: Any, reference: Any, args: Any, **options: Any) -> tolera.KernelReport:
    try:
        return tolera.check_kernel(kernel, reference, args, **options)
    except AssertionError as error:
        report: tolera.KernelReport = vars(error)["report"]
        return report


def complaints(family: Family, bug: str, seed: int, is_verbose: bool) -> Iterator[str]:
    kernel = partial(family.kernel, bug=bug)
    args = statements.arguments(family.arguments, family.sizes, family.dtype, seed)
    if not statements.agrees(kernel, family.reference, args, is_upstream_ones=True):
        yield "plain inputs do not hide it"
    report = report_of(kernel, family.reference, args, seed=seed)
    print(report if is_verbose else report.when or report.outcome)
    if report.outcome != ("wrong" if bug else "right"):
        yield f"it is called {report.outcome}"
    if not bug or report.when is None or report.smallest is None:
        return
    said = "\n".join([report.when, "; ".join(report.to_dict()["kernel"]["faults"])])
    if not re.search(family.bugs[bug], said, re.MULTILINE):
        yield f"the report should match {family.bugs[bug]!r}, and says {said!r}"
    if example := statements.counterexample(report.when, kernel, family, seed):
        yield f"the statement is false: it also fails with {example}"
    if report_of(kernel, family.reference, args, vary=[report.smallest.name], seed=seed).outcome != "wrong":
        yield "the smallest trial does not repeat it"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="*", help="globs such as 'softmax/*', with commas between")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--verbose", action="store_true", help="print each report")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    passed: dict[bool, list[bool]] = {True: [], False: []}
    for name, family in FAMILIES.items():
        for bug in ("", *family.bugs):
            if any(fnmatch.fnmatch(f"{name}/{bug}", each) for each in options.pattern.split(",")):
                print(f"{name}/{bug}: ", end="", flush=True)
                found = list(complaints(family, bug, options.seed, options.verbose))
                print("".join(f"  MISS: {each}\n" for each in found), end="")
                passed[bool(bug)].append(not found)
    print(f"{sum(passed[True])} of {len(passed[True])} bugs are found, with a true statement.")
    print(f"{sum(passed[False])} of {len(passed[False])} kernels pass without their bugs.")
    return not all(passed[True] + passed[False])


if __name__ == "__main__":
    sys.exit(main())
