"""How often check_kernel fails the kernels that PyTorch and Liger ship, on ordinary inputs."""

import argparse
import fnmatch
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import shipped_kernels
import torch

import tolera

MOST_WRONG, MOST_IMPRECISE = 0.025, 0.08
# The arguments that Liger overwrites on purpose.
SCRATCH = {
    "liger/cross_entropy": [0],
    "liger/swiglu": [0, 1],
    "liger/geglu": [0, 1],
    "liger/rope": [0, 1],
}


def errs_on_transposed_logits(kernel: Any, _reference: Any, args: Any) -> bool:
    logits, targets = args[0].detach().float(), args[1]
    gradients = []
    for stored in (logits.clone(), logits.T.contiguous().T):
        leaf = stored.requires_grad_()
        gradients += torch.autograd.grad(kernel(leaf.clone(), targets), leaf)
    return not torch.allclose(*gradients, atol=1e-3)


def has_gradients_of_bf16(kernel: Any, _reference: Any, args: Any) -> bool:
    """Of f16 values, one in eight is also a value of bf16. With one sample, nothing is added to them afterwards."""
    results = shipped_kernels.with_grads(kernel)(args[0][:1], *args[1:])
    return all(torch.equal(results[name], results[name].bfloat16().half()) for name in ("d1", "d2"))


# Real faults, each with its outcome and a function that shows it without tolera.
FAULTS: dict[str, tuple[str, Callable[[Any, Any, Any], bool]]] = {
    "liger/cross_entropy/f32": ("wrong", errs_on_transposed_logits),
    "liger/cross_entropy/f16": ("wrong", errs_on_transposed_logits),
    "liger/group_norm/f16": ("imprecise", has_gradients_of_bf16),
}


def checks(pattern: str, seed: int) -> Iterator[tuple[str, Any, Any, Any]]:
    for group, (build, dtypes) in shipped_kernels.GROUPS.items():
        for op, (kernel, reference, make, *only) in build().items():
            for dtype in only[0] if only else dtypes:
                name = f"{group}/{op}/{shipped_kernels.SHORT[dtype]}"
                if any(fnmatch.fnmatch(name, each) for each in pattern.split(",")):
                    yield name, kernel, reference, make(shipped_kernels.Gen(name, "normal", dtype, seed))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="*", help="globs such as 'liger/*/f16', with commas between")
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--verbose", action="store_true", help="print the report of each failure")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    counts: Counter[str] = Counter()
    missed = []
    for name, kernel, reference, args in checks(options.pattern, options.seed):
        try:
            report = tolera.check_kernel(kernel, reference, args, scratch=SCRATCH.get(name.rsplit("/", 1)[0], ()))
        except AssertionError as error:
            report = vars(error)["report"]
        outcome, shows_fault = FAULTS.get(name, ("right", None))
        is_fault = shows_fault is not None and shows_fault(kernel, reference, args)
        if is_fault and report.outcome not in (outcome, "wrong"):
            missed.append(name)
        counts["fault" if is_fault else report.outcome] += 1
        if is_fault or not report.ok:
            cause = report.when or f"in {', '.join(report.trials[0].failing)}"
            print(f"{name}: {report.outcome}{' (a confirmed fault)' * is_fault}, {cause}", flush=True)
            if options.verbose:
                print(report, end="\n\n")
    total = counts.total() - counts["fault"]
    print(f"{counts['fault'] - len(missed)} of {counts['fault']} confirmed faults are found. Of {total} other checks:")
    for outcome in ("right", "imprecise", "wrong"):
        print(f"  {counts[outcome]} are {outcome} ({counts[outcome] / max(total, 1):.1%})")
    return bool(missed or counts["wrong"] > MOST_WRONG * total or counts["imprecise"] > MOST_IMPRECISE * total)


if __name__ == "__main__":
    sys.exit(main())
