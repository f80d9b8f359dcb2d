"""Puts tolera's assert_close in the place of PyTorch's, and lists every case whose verdict changes.

The cases are the sample inputs of PyTorch's operators, run eagerly and through their decompositions.
"""

import itertools
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

import tolera

DTYPES = [torch.float64, torch.float32, torch.float16, torch.bfloat16]
SAMPLES_OF_EACH = 8


class BothWays(TorchDispatchMode):  # type: ignore[misc]
    """Notes the results of each call that has a decomposition, as (decomposed, eager)."""

    def __init__(self) -> None:
        super().__init__()
        self.pairs: list[tuple[Any, Any]] = []

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        copies = tree_map_only(torch.Tensor, torch.clone, (args, kwargs or {}))
        eager = func(*args, **kwargs or {})
        is_fixed = torch.Tag.nondeterministic_seeded not in func.tags and "empty" not in func.name()
        if func in decomposition_table and is_fixed:
            decomposed = decomposition_table[func](*copies[0], **copies[1])
            self.pairs += [
                (first.clone(), second.clone())
                for first, second in zip(tree_leaves(decomposed), tree_leaves(eager), strict=False)
                if torch.is_tensor(first) and torch.is_tensor(second) and second.layout == torch.strided
            ]
        return eager


def pairs_of(op: Any, dtype: torch.dtype) -> Iterator[tuple[Any, Any]]:
    torch.manual_seed(0)
    for sample in itertools.islice(op.sample_inputs("cpu", dtype), SAMPLES_OF_EACH):
        try:
            with BothWays() as mode:
                op.op(sample.input, *sample.args, **sample.kwargs)
        except Exception:  # a decomposition need not take every sample
            continue
        yield from mode.pairs


def failure_of(assert_close: Callable[..., None], actual: Any, expected: Any, **options: Any) -> str | None:
    try:
        assert_close(actual, expected, equal_nan=True, **options)
    except AssertionError as error:
        return str(error)
    return None


def main() -> None:
    warnings.simplefilter("ignore")
    counts: Counter[str] = Counter()
    changes: defaultdict[str, list[str]] = defaultdict(list)
    operators = set()
    for op in op_db:
        for dtype in (dtype for dtype in DTYPES if op.supports_dtype(dtype, "cpu") and "empty" not in op.name):
            for actual, expected in pairs_of(op, dtype):
                if torch.complex32 in (actual.dtype, expected.dtype):
                    counts["in complex32, which tolera refuses"] += 1
                    continue
                theirs = failure_of(torch.testing.assert_close, actual, expected, check_dtype=False)
                ours = failure_of(tolera.assert_close, actual, expected)
                operators.add(op.full_name)
                counts["cases"] += 1
                counts["not identical"] += actual.shape != expected.shape or not torch.equal(actual, expected)
                if (theirs is None) == (ours is None):
                    continue
                change = "now fails" if ours else "now passes"
                counts[change] += 1
                (tensor,) = tolera.compare(actual, expected, equal_nan=True).tensors
                gates = "".join(f" {gate.figure}" for gate in tensor.gates if not gate.ok)
                changes[f"{change}: {op.full_name} in {dtype}"].append(
                    f"{list(expected.shape)} rel L2 {tensor.rel_l2:.2g}{gates}"
                )
    for name, cases in sorted(changes.items()):
        print(name, *cases, sep="\n    ")
    print(f"{len(operators)} operators:", ", ".join(f"{count:,} {name}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
