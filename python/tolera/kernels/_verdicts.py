"""Judges all results of one run of the kernel."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from tolera import _core
from tolera._compare import compare
from tolera._report import Record, Report
from tolera.kernels._choices import choices_of
from tolera.kernels._grades import (
    Grade,
    Sides,
    Standard,
    grade_of,
    without_lost,
    without_undefined,
    without_vanished,
)
from tolera.kernels._inputs import Argument, Inputs
from tolera.kernels._reference import Expected, Reference
from tolera.kernels._runs import GRADIENT, Run, Runner
from tolera.kernels._ties import moved_inputs, pooled, pseudo_random, without_jumps
from tolera.kernels._trees import is_low_precision, is_real, short_name

# The rel_l2 of one rounding, for values that are spread over several powers of two.
_EPSILONS_OF_ONE_ROUNDING = 0.21
# The value that was jumped to is rounded too. Among many equal values, whatever jumps at all may go anywhere.
_MARGIN_OF_JUMP = 1.5
_MARGIN_AT_MANY_TIES = 100


@dataclass
class Verdict:
    # Of the results that fail.
    grades: dict[str, Grade] = field(default_factory=dict)
    # Those of them that `slack` accepts, if they are only imprecise.
    accepted: set[str] = field(default_factory=set)
    # What is wrong, other than values.
    faults: list[str] = field(default_factory=list)
    # The results that could not be held to the truth, with the reason: "reference", "ties" or "noise".
    excused: dict[str, str] = field(default_factory=dict)
    # The rel_l2 of those that are excused as "noise".
    noise: dict[str, float] = field(default_factory=dict)
    report: Report | None = None
    # Whether the truth was seen to jump near these inputs.
    has_jumps: bool = False

    @property
    def wrong(self) -> list[str]:
        return [name for name, grade in self.grades.items() if grade is Grade.WRONG]


class Judge:
    def __init__(self, kernel: Runner, reference: Reference, inputs: Inputs, standard: Standard) -> None:
        self._baseline = Run()
        self._kernel, self._reference, self._inputs, self._standard = kernel, reference, inputs, standard
        self._verdict = Verdict()
        self._sides: dict[str, Sides] = {}
        self._nearby_errors: dict[int, dict[str, Any]] = {}

    def verdict(self, run: Run, expected: Expected) -> Verdict:
        verdict, standard = self._verdict, self._standard
        self._baseline = expected.baseline
        verdict.faults = [*run.faults, *faults_of_form(run, expected.baseline)]
        settled = self._take_sides(run, expected)
        for name, sides in self._sides.items():
            if name in settled or self._passes(sides):
                continue
            if name in standard.wrong_when_smaller():
                settled.append(name)
                continue
            self._sides[name] = sides = without_undefined(sides, standard.is_truth_defined)
            if not standard.judges_precision:
                self._sides[name] = sides = without_vanished(sides, standard.usual_sizes.get(name, 0))
            if self._passes(sides):
                continue
            self._sides[name] = rest = without_lost(sides, self._slack(sides))
            if rest is not sides and self._passes(rest):
                verdict.excused[name] = "reference"
            elif name in standard.known_wrong:
                settled.append(name)
            else:
                verdict.grades[name] = Grade.WRONG
        if verdict.grades and standard.seeks_ties and not settled:
            self._excuse_ties(expected.truth)
        for name in verdict.grades:
            self._grade(name)
        grades = verdict.grades | dict.fromkeys(settled, Grade.WRONG)
        verdict.grades = {name: grades[name] for name in self._sides if name in grades}
        may_be_wrong = verdict.faults or max(grades.values(), default=0) > Grade.IMPRECISE
        if standard.judges_precision or (may_be_wrong and standard.is_shown):
            verdict.report = self._report()
        return verdict

    def _slack(self, sides: Sides) -> float:
        """However large the user's slack is, it does not hide a fault of logic."""
        if self._standard.judges_precision:
            return min(self._standard.slack, sides.slack_of_logic)
        return sides.slack_of_logic * (1 if is_low_precision(sides.baseline.dtype) else self._standard.margin)

    def _passes(self, sides: Sides) -> bool:
        return sides.passes(self._slack(sides))

    def _take_sides(self, run: Run, expected: Expected) -> list[str]:
        """Lets the reference go on with the kernel's choices at near ties. Returns the results that are wrong."""
        names = [name for name in expected.baseline.results if name in run.results]
        names = [name for name in names if self._standard.judges_gradients or not name.endswith(GRADIENT)]
        settled = [name for name in names if run.results[name].shape != expected.truth[name].shape]
        indices = {
            name: run.results[name]
            for name in names
            if name not in settled and _is_integer(run.results[name]) and _is_integer(expected.truth[name])
        }
        selects = self._reference.first is not None and self._reference.first.selects
        others = expected.truth, expected.baseline.results
        if selects and any(
            not torch.equal(each.long(), side[name].long()) for name, each in indices.items() for side in others
        ):
            choices = choices_of(indices, self._inputs, expected, self._reference)
            self._verdict.faults += choices.faults.values()
            settled += choices.faults
            if choices.accepted:
                expected = self._reference.expected(self._inputs, choices.accepted)
        for name in names:
            truth, baseline = expected.truth[name], expected.baseline.results[name]
            # A count of values that pass a test may depend on their rounding.
            self._sides[name] = Sides(run.results[name], truth, baseline if baseline.shape == truth.shape else truth)
        return settled

    def _excuse_ties(self, whole_truth: Mapping[str, Any]) -> None:
        failing = self._verdict.grades
        forward = [name for name in failing if not name.endswith(GRADIENT)]
        selects = self._reference.first is not None and self._reference.first.selects
        # In a result, `>` is not `>=`. Only a selection or an index may break an exact tie either way.
        breaks_ties = bool(forward) and (selects or any(_is_integer(self._sides[name].truth) for name in forward))
        breaks_ties |= self._standard.has_many_ties
        margin = _MARGIN_AT_MANY_TIES if self._standard.has_many_ties else _MARGIN_OF_JUMP

        def truth_near(number: int, share: float, breaks_ties: bool = breaks_ties) -> Mapping[str, Any]:
            inputs = moved_inputs(self._inputs, number, share, breaks_ties, moves_zeros=breaks_ties or not forward)
            return self._reference.truth(inputs, self._baseline)

        def settle(name: str, actual: Any) -> None:
            if name in failing and self._passes(sides := replace(self._sides[name], actual=actual)):
                self._sides[name], self._verdict.excused[name] = sides, "ties"
                del failing[name]

        actual, truth = ({name: getattr(self._sides[name], side) for name in failing} for side in ("actual", "truth"))
        rest = actual
        # The reference may reject what lies beside its inputs, such as a negative zero's root.
        with suppress(Exception):
            for rest in without_jumps(actual, truth, truth_near, margin):
                self._verdict.has_jumps = True
                for name in list(failing):
                    settle(name, rest[name])
                if not failing:
                    return
            values = {each.name + GRADIENT: each.values for each in self._inputs.passed if not each.values.is_complex()}
            # One of two opposite moves breaks a tie against the reference's own choice.
            for share in (2**-20, -(2**-20)):
                if forward or not failing or not failing.keys() <= values.keys():
                    return
                near = truth_near(1, share, breaks_ties=True)
                for name in list(failing):
                    if not compare(near[name], whole_truth[name], max_rel_l2=1e-5, equal_nan=True, diagnose=False):
                        self._verdict.has_jumps = True
                        for each in (actual, rest):
                            settle(name, pooled(each[name], truth[name], values[name]))

    def _grade(self, name: str) -> None:
        sides, verdict = self._sides[name], self._verdict
        verdict.grades[name] = grade_of(sides, self._standard, name, lambda: self._errors_nearby(name))
        if verdict.grades[name] is Grade.IMPRECISE and self._nearby_errors.get(0):
            verdict.excused[name], verdict.noise[name] = "noise", sides.rel_l2()
        if verdict.grades[name] < Grade.WRONG and self._standard.slack > 1 and sides.passes(self._standard.slack):
            verdict.accepted.add(name)

    def _errors_nearby(self, name: str) -> Iterator[Any]:
        """One run tells the noise of a large result. That of a few values may be small by chance."""
        for number in range(1 if self._sides[name].truth.numel() > 256 else 3):
            if number not in self._nearby_errors:
                self._nearby_errors[number] = {}
                inputs = self._inputs.with_each(lambda each, number=number: _nearby(each, number))  # type: ignore[misc]
                with suppress(Exception):
                    truth = self._reference.truth(inputs, self._baseline)
                    actual = self._kernel.run(inputs, self._baseline).results
                    self._nearby_errors[number] = {each: actual[each] - truth[each] for each in self._verdict.grades}
            error = self._nearby_errors[number].get(name)
            if error is not None and error.shape == self._sides[name].truth.shape:
                yield error

    def _report(self) -> Report | None:
        """Of the given inputs, all results. Of a variation, those that fail."""
        grades, standard = self._verdict.grades, self._standard
        failing = {name: self._sides[name] for name, grade in grades.items() if grade > Grade.IMPRECISE}
        shown = failing if failing and not standard.judges_precision else self._sides
        if not shown:
            return None
        slack = min(map(self._slack, shown.values())) if failing or not standard.judges_precision else standard.slack
        actual, truth, baseline = (
            {name: getattr(sides, side) for name, sides in shown.items()} for side in ("actual", "truth", "baseline")
        )
        return compare(actual, truth, baseline=baseline, slack=slack, equal_nan=True)


def error_figures(verdict: Verdict) -> list[Record]:
    """Each result's error, as a multiple of the reference's and of one rounding."""
    figures = []
    for tensor in () if verdict.report is None else verdict.report.tensors:
        assert tensor.actual and tensor.expected
        is_measured = not tensor.nonfinite_mismatches and verdict.excused.get(tensor.name) != "reference"
        error, noise = tensor.rel_l2 if is_measured else None, tensor.noise
        rounding = _EPSILONS_OF_ONE_ROUNDING * _core.epsilon_of(tensor.actual.dtype) if noise else None
        usual = noise.baseline_rel_l2 if noise else None
        record = Record(name=tensor.name, dtype=tensor.actual.dtype, axes=len(tensor.actual.shape), rel_l2=error)
        record["times_reference"] = error / usual if error is not None and usual else None
        record["times_rounding"] = error / rounding if error is not None and rounding else None
        figures.append(record)
    return figures


def faults_of_form(run: Run, baseline: Run) -> Iterator[str]:
    if baseline.differentiable - run.differentiable:
        names = " and ".join(sorted(baseline.differentiable - run.differentiable))
        yield f"the kernel's {names} has no gradient; if the kernel has no backward pass, detach the arguments"
    for name, usual in baseline.results.items():
        actual = run.results.get(name)
        if actual is None and not name.endswith(GRADIENT) and name in baseline.returned and run.returned:
            yield f"the kernel returned no {name}"
        elif actual is not None and is_narrower(actual.dtype, usual.dtype):
            yield f"{name} is {short_name(actual.dtype)}, where the reference's is {short_name(usual.dtype)}"


def is_narrower(actual: Any, usual: Any) -> bool:
    """Integers are judged by their values, whatever their width."""
    if not (usual.is_floating_point or usual.is_complex):
        return False
    if not (actual.is_floating_point or actual.is_complex) or (usual.is_complex and not actual.is_complex):
        return True
    own, other = torch.finfo(actual), torch.finfo(usual)
    return bool(own.eps > other.eps or own.max < other.max / 2)


def _is_integer(tensor: Any) -> bool:
    return not (tensor.is_floating_point() or tensor.is_complex() or tensor.dtype is torch.bool)


def _nearby(argument: Argument, number: int) -> Argument:
    """Each value moves by under 1%, to one that bf16 holds: a kernel that cuts its inputs short then loses nothing."""
    values = argument.values
    if argument.is_out or not is_real(values) or argument.shared is not None:
        return argument
    other = pseudo_random(values, number + 1).mul_(2**-7).add_(1) * values
    other = (other if values.is_complex() else other.bfloat16()).to(values.dtype)
    other = torch.where(other.isfinite(), other, values)
    once = tuple(slice(0, 1) if stride == 0 else slice(None) for stride in values.stride())
    same_layout = torch.empty_strided(values.shape, values.stride(), dtype=values.dtype, device=values.device)
    same_layout[once].copy_(other[once])
    return replace(argument, values=same_layout)
