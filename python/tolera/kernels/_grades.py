"""Tells a fault of logic from a loss of precision, in one result. Each question is one call of `compare`."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

import torch

from tolera._compare import compare
from tolera._report import TensorReport
from tolera.kernels._trees import is_low_precision, is_real
from tolera.kernels._values import standing_apart, typical_size

# In f32 this allows about 1e-4, where faults of logic are mostly over 1e-3. In 16 bits it allows a few percent.
_SLACK_OF_LOGIC = 16
_SLACK_OF_LOGIC_IN_16_BITS = 4
# The last rounding dwarfs any other.
_SLACK_OF_LOGIC_IN_8_BITS = 1
# From the usual allowance for f32 to that for bf16, four times over; or, of a result that cancels, a share.
_SLACK_OF_ANY_ROUNDING = 4 * 2**16 / 32
_SHARE_OF_ANY_ROUNDING = 2**-6
_SLACK_OF_OWN_NOISE = 1.5
# The largest error of a few roundings, in multiples of their root mean square.
_PEAK_OF_OWN_NOISE = 4
# Values under this share of the typical one are what cancellation or saturation has left.
_VANISHED = 2**-10
_SHARE_OF_STEPS = 1 / 16
# With so large a rel_l2, a result has nothing to do with the truth.
_UNRELATED = 0.7
# The rounding of a narrow factor of a matrix product gives an error of low rank.
_PATTERNS_OF_ROUNDING = {"rounded", "biased", "low_rank"}
# A sum that is kept in 16 bits stops growing, which scales or shifts whatever uses it.
_PATTERNS_OF_SUMS = {"scaled", "slice_scaled", "offset", "slice_offset"}


class Grade(IntEnum):
    RIGHT = 0
    IMPRECISE = 1
    # In 16 bits: wrong, unless the same formula proves right in f32.
    SUSPECT = 2
    WRONG = 3


@dataclass(frozen=True)
class Standard:
    """What a trial is held to."""

    slack: float
    judges_precision: bool = False
    # Unless so, nothing is asked where the truth is NaN or infinite.
    is_truth_defined: bool = False
    judges_gradients: bool = True
    # The typical size of each result on the given inputs. A far smaller one is what cancellation has left.
    usual_sizes: Mapping[str, float] = field(default_factory=dict)
    # The rel_l2 of the results whose error on the given inputs has proved to be rounding in a narrower dtype.
    own_noise: Mapping[str, float] = field(default_factory=dict)
    seeks_ties: bool = True
    is_shown: bool = True
    # The results that an earlier trial has proved wrong, so that another failure of theirs needs no explaining.
    known_wrong: Collection[str] = ()
    # The same for large inputs, from a smaller copy. It is only asked after a failure.
    wrong_when_smaller: Callable[[], Collection[str]] = tuple
    # Positions and sums lose more digits along a long axis, and so does an exponential of large values.
    margin: float = 1
    # In 16 bits, rounding alone can then take all digits.
    has_large_values: bool = False
    # A whole row of equal values leaves more results open than a few probes find.
    has_many_ties: bool = False


@dataclass(frozen=True)
class Sides:
    actual: Any
    truth: Any
    baseline: Any

    @property
    def slack_of_logic(self) -> float:
        if self.baseline.itemsize == 1:
            return _SLACK_OF_LOGIC_IN_8_BITS
        return _SLACK_OF_LOGIC_IN_16_BITS if is_low_precision(self.baseline.dtype) else _SLACK_OF_LOGIC

    def passes(self, slack: float, **options: Any) -> bool:
        options = {"slack": slack, "equal_nan": True, "diagnose": False, **options}
        return compare(self.actual, self.truth, baseline=self.baseline, **options).ok

    def rel_l2(self) -> float:
        return compare(self.actual, self.truth, max_rel_l2=1, equal_nan=True, diagnose=False).tensors[0].rel_l2 or 0

    def is_within(self, atol: float) -> bool:
        return compare(self.actual, self.truth, atol=atol, equal_nan=True, diagnose=False).ok

    def report(self, slack: float) -> TensorReport:
        return compare(self.actual, self.truth, baseline=self.baseline, slack=slack, equal_nan=True).tensors[0]

    def excusing(self, where: Any) -> "Sides":
        """All sides are zero there."""
        if not where.any():
            return self
        return Sides(
            *(torch.where(where, each.new_zeros(()), each) for each in (self.actual, self.truth, self.baseline))
        )


def without_undefined(sides: Sides, is_truth_defined: bool) -> Sides:
    """Leaves out where the dtype overflows for the reference too and, unless it is defined, where the truth is not."""
    if not is_real(sides.actual) or not is_real(sides.truth):
        return sides
    # A reference that fills with `finfo(x.dtype).min` means the limit of the given dtype, not that of f64.
    limit = torch.finfo(sides.baseline.dtype).max
    if (is_limit := sides.baseline.isfinite() & (sides.baseline.abs() > limit / 2)).any():
        sides = replace(sides, truth=torch.where(is_limit & (sides.truth.abs() > limit), sides.baseline, sides.truth))
    is_finite = sides.truth.isfinite()
    overflows = is_finite & ~sides.baseline.isfinite() & ~sides.actual.isfinite()
    if is_truth_defined:
        return sides.excusing(overflows & ~sides.truth.to(sides.actual.dtype).isfinite())
    return sides.excusing(overflows | ~is_finite)


def without_vanished(sides: Sides, usual_size: float) -> Sides:
    """Leaves out where both the result and the truth are next to nothing, beside this result or its usual size."""
    if not is_real(sides.actual) or not is_real(sides.truth):
        return sides
    share = max(_VANISHED, 4 * torch.finfo(sides.baseline.dtype).eps)
    least = share * max(usual_size, typical_size(sides.truth))
    return sides.excusing((sides.truth.abs() < least) & (sides.actual.abs() < least))


def without_lost(sides: Sides, slack: float) -> Sides:
    """`compare` sets aside a baseline that has lost its digits. But a kernel need not beat its own reference."""
    if not is_real(sides.actual) or not is_real(sides.truth):
        return sides
    finite = torch.where(sides.baseline.isfinite(), sides.baseline, sides.truth.to(sides.baseline.dtype))
    own = compare(finite, sides.truth, baseline=finite, slack=slack, equal_nan=True, diagnose=False).tensors[0]
    if own.ok or own.max_abs is None:
        return sides
    # A result that cancels altogether, as the gradient of a bias before a batch norm, has no precision to judge.
    is_noise = own.rel_l2 is None or own.rel_l2 > 1
    allowed = 2 * max(slack, sides.slack_of_logic * is_noise) * own.max_abs.value
    # Where it is only on the other side of a step here and there, that says nothing of the other elements.
    is_step = standing_apart((finite - sides.truth).abs().nan_to_num_(0, 0, 0))
    if 0 < is_step.count_nonzero() <= _SHARE_OF_STEPS * is_step.numel():
        return sides.excusing(is_step & ((sides.actual - sides.truth).abs() <= allowed))
    return Sides(sides.actual, sides.actual, sides.actual) if sides.is_within(allowed) else sides


def grade_of(sides: Sides, standard: Standard, name: str, nearby_errors: Callable[[], Iterable[Any]]) -> Grade:
    """Of a result that has failed. `nearby_errors` gives the kernel's errors on slightly other inputs."""
    if not is_real(sides.truth) and not sides.truth.is_floating_point():
        return Grade.WRONG
    if is_low_precision(sides.baseline.dtype):
        return _grade_in_16_bits(sides, standard)
    sides = without_vanished(sides, 0)
    if sides.passes(_SLACK_OF_LOGIC, computed_in="f32"):
        return Grade.IMPRECISE
    size = typical_size(sides.truth)
    is_small = sides.is_within(_SHARE_OF_ANY_ROUNDING * max(standard.usual_sizes.get(name, 0), size))
    if not is_small and not sides.passes(_SLACK_OF_ANY_ROUNDING, computed_in="f32"):
        return Grade.WRONG
    # A wrong formula gives nearly the same error on nearly the same inputs, and rounding gives an unrelated one.
    # So the change of the error is the kernel's own noise, as from tf32, and can serve as the baseline's.
    error, noise = sides.actual - sides.truth, sides.baseline - sides.truth
    for other in nearby_errors():
        change = (other - error).nan_to_num_(0, 0, 0)
        noise = torch.where(change.abs() > noise.abs(), change, noise)
        noisy = replace(sides, baseline=(sides.truth + noise).to(sides.baseline.dtype))
        # Where a few rows have most of the noise, they may be other rows now.
        atol = 2 * _SLACK_OF_OWN_NOISE * float(noise.abs().nan_to_num_(0, 0, 0).max())
        if noisy.passes(_SLACK_OF_OWN_NOISE) or sides.is_within(atol):
            return Grade.IMPRECISE
    # Where the truth hardly follows the inputs, it is rounded to the same values again, and the error does not change.
    if name in standard.own_noise:
        most = _PEAK_OF_OWN_NOISE * standard.own_noise[name] * sides.truth.abs().clamp(min=size)
        if sides.excusing(error.abs() <= most).passes(_SLACK_OF_LOGIC, computed_in="f32"):
            return Grade.IMPRECISE
    return Grade.WRONG


def _grade_in_16_bits(sides: Sides, standard: Standard) -> Grade:
    report = sides.report(min(standard.slack, sides.slack_of_logic))
    patterns = {pattern.kind for pattern in report.patterns} - _PATTERNS_OF_ROUNDING
    if sides.passes(sides.slack_of_logic * max(sides.slack_of_logic, standard.slack)):
        return Grade.SUSPECT if patterns else Grade.IMPRECISE
    # An overflow leaves NaN, Inf or, after a division, zeros.
    overflows = report.nonfinite_mismatches or {each.actual for each in report.worst} == {0}
    is_gross = (report.rel_l2 or 0) > _UNRELATED or patterns - _PATTERNS_OF_SUMS
    return Grade.WRONG if overflows or (is_gross and not standard.has_large_values) else Grade.SUSPECT
