"""One call that finds the inputs on which a kernel is wrong."""

import math
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from tolera._report import WeakPassWarning
from tolera.inputs._kinds import is_instance
from tolera.kernels._rendering import report_of
from tolera.kernels._report import KernelReport

__unittest = True  # unittest then leaves this module's frames out of a failure


def check_kernel(
    kernel: Callable[..., Any],
    reference: Callable[..., Any],
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    vary: Iterable[str] | None = None,
    scratch: Iterable[int | str] = (),
    slack: float = 1,
    seed: int = 0,
) -> KernelReport:
    """Checks `kernel(*args, **kwargs)` against `reference`, on these inputs and on variations of them.

    The truth is the reference in f64. Arguments that require grad get their gradients checked, and those that the
    reference changes are outputs. The caller's tensors never change.

    Returns the report of a pass, after one WeakPassWarning if that has caveats. If the kernel is wrong, or less exact
    than the reference, it raises an AssertionError whose text is the report, and whose `report` is the KernelReport.

    Args:
        kernel, reference: Functions or modules that take the same PyTorch tensors.
        vary: Any of "dtype", "layout", "size" and "values", which are the default, of "special", and of the names of
            trials.
        scratch: Positions or keywords of arguments that the kernel may overwrite.
        slack: Multiplies the limits of precision. It does not excuse a fault of logic.
        seed: Chooses the upstream gradients, and the values that lengthen an axis.
    """
    __tracebackhide__ = True
    for role, function in (("kernel", kernel), ("reference", reference)):
        if not callable(function):
            raise TypeError(f"{role} must be a function or a module, not {type(function).__name__}")
    args = (args,) if is_instance(args, "torch", "Tensor") else args
    if not isinstance(args, Sequence) or isinstance(args, str | bytes):
        raise TypeError(f"args must be a tuple of arguments, not {type(args).__name__}; give a mapping as kwargs=")
    if not isinstance(kwargs, Mapping | None):
        raise TypeError(f"kwargs must be a mapping, not {type(kwargs).__name__}")
    kinds = None if vary is None else _listed(vary, "vary", str)
    if not isinstance(slack, Real) or not (slack > 0 and math.isfinite(slack)):
        raise ValueError(f"slack is {slack!r}; it must be finite and more than 0")
    if not isinstance(seed, Integral) or not 0 <= seed < 2**63:
        raise ValueError(f"seed is {seed!r}; it must be an integer from 0 to 2**63 - 1")
    if "torch" not in sys.modules:
        raise TypeError("no argument is a PyTorch tensor; check_kernel needs them, also for a kernel of NumPy or JAX")
    from tolera.kernels._findings import findings_of

    scratch = _listed(scratch, "scratch", int | str)
    report = report_of(findings_of(kernel, reference, args, kwargs or {}, kinds, scratch, slack, int(seed)))
    if not report.ok:
        error = AssertionError(str(report))
        vars(error)["report"] = report
        raise error
    if report.caveats:
        warnings.warn("\n".join(caveat.text for caveat in report.caveats), WeakPassWarning, stacklevel=2)
    return report


def _listed(value: Any, name: str, kind: Any) -> list[Any]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    for item in items:
        if not isinstance(item, kind):
            raise TypeError(f"{name} cannot hold {type(item).__name__}")
    return items
