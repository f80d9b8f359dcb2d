"""How often each rule fails a correct kernel, and how often it passes a buggy one. Prints the manual's tables."""

import argparse
import itertools
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import shipped_kernels
import torch
import torch_kernels
from kernel_corpus import BUGS, cases

import tolera

# Each says whether (actual, baseline, truth) passes.
Rule = Callable[[Any, Any, Any], bool]


def wide(*tensors: Any) -> list[Any]:
    return [x.double().numpy() if isinstance(x, torch.Tensor) else x.astype(np.float64) for x in tensors]


def flash_attention(*sides: Any) -> bool:
    actual, baseline, truth = wide(*sides)
    return bool(np.abs(actual - truth).max() <= 2 * np.abs(baseline - truth).max())


def llama_cpp(*sides: Any) -> bool:
    actual, _, truth = wide(*sides)
    return bool(((actual - truth) ** 2).sum() <= 5e-4 * (truth**2).sum())


def deep_gemm(*sides: Any) -> bool:
    actual, _, truth = wide(*sides)
    return bool(1 - 2 * (actual * truth).sum() / (actual**2 + truth**2).sum() < 1e-5)


def kernel_bench(*sides: Any) -> bool:
    tolerance = 1e-4 if sides[0].itemsize == 4 else 1e-2
    actual, _, truth = wide(*sides)
    return bool(np.allclose(actual, truth, rtol=tolerance, atol=tolerance))


def usual_tolerance(*sides: Any) -> bool:
    rtol = 1.3e-6 if sides[0].itemsize == 4 else 1.6e-2 if "bfloat16" in str(sides[0].dtype) else 1e-3
    actual, _, truth = wide(*sides)
    return bool(np.allclose(actual, truth, rtol=rtol, atol=1e-5))


RULES: dict[str, Rule] = {
    "No option": lambda a, _, t: tolera.compare(a, t, diagnose=False).ok,
    "`--baseline`": lambda a, b, t: tolera.compare(a, t, baseline=b, diagnose=False).ok,
    "`--noise`": lambda a, _, t: tolera.compare(a, t, noise=True, diagnose=False).ok,
    "The usual tolerance": usual_tolerance,
    "FlashAttention": flash_attention,
    "llama.cpp": llama_cpp,
    "DeepGEMM": deep_gemm,
    "KernelBench": kernel_bench,
}
KINDS = {"correct": "False alarms", "logic": "Logic bugs missed", "local": "Local", "precision": "Precision"}


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.1%})"


def print_corpus(seeds: range) -> None:
    wrong: Counter[tuple[str, str]] = Counter()
    total: Counter[tuple[str, str]] = Counter()
    for case in cases(seeds):
        for name, passes in RULES.items():
            # Without a baseline, nothing can say that a 16-bit accumulator is meant.
            if name in ("No option", "`--noise`") and "acc16" in case.name:
                continue
            key = name, BUGS.get(case.cause, "correct")
            total[key] += 1
            wrong[key] += passes(case.actual, case.baseline, case.truth) == case.is_buggy
    print(
        f"\nSeeds {seeds.start} to {seeds.stop - 1}\n\n| Rule | {' | '.join(KINDS.values())} |\n|---|---|---|---|---|"
    )
    for name in RULES:
        print(f"| {name} | {' | '.join(share(wrong[name, kind], total[name, kind]) for kind in KINDS)} |")


def print_shipped(seeds: range) -> None:
    cases: dict[str, set[tuple[int, str]]] = {name: set() for name in RULES}
    forward: Counter[str] = Counter()
    all_cases, all_forward = set(), 0
    for seed, group in itertools.product(seeds, shipped_kernels.GROUPS):
        for case, key, *sides in shipped_kernels.outputs(group, seed):
            if case in shipped_kernels.NOT_CORRECT:
                continue
            all_cases.add((seed, case))
            all_forward += key.startswith("out")
            for name in (name for name, passes in RULES.items() if not passes(*sides)):
                cases[name].add((seed, case))
                forward[name] += key.startswith("out")
    print("\nShipped kernels\n\n| Rule | Results that fail | Cases that fail, with their gradients |\n|---|---|---|")
    for name in RULES:
        print(f"| {name} | {share(forward[name], all_forward)} | {share(len(cases[name]), len(all_cases))} |")


def print_torch(seeds: range) -> None:
    outputs = list(torch_kernels.outputs(seeds))
    print("\nPyTorch's kernels and their gradients\n\n| Rule | False alarms | In |\n|---|---|---|")
    for name, passes in RULES.items():
        failed = [output.name.split("/") for output in outputs if not passes(*output[1:])]
        where = Counter(f"{kernel} {part}" for kernel, _, part, _ in failed)
        listed = ", ".join(f"{place} ({count})" for place, count in where.most_common(5))
        print(f"| {name} | {share(len(failed), len(outputs))} | {listed} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=100, help="of the ten that the limits were not chosen on")
    first = parser.parse_args().first_seed
    with np.errstate(all="ignore"):
        print_shipped(range(first, first + 3))
        print_corpus(range(first, first + 10))
        print_torch(range(first, first + 5))


if __name__ == "__main__":
    main()
