"""Runs one trial, and gives it its outcome."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from tolera._report import Record
from tolera.kernels._given import FirstRuns, first_runs
from tolera.kernels._grades import Grade, Sides, Standard
from tolera.kernels._inputs import Inputs
from tolera.kernels._progress import Progress
from tolera.kernels._reference import Expected, Reference
from tolera.kernels._report import Outcome
from tolera.kernels._runs import Blank, Runner
from tolera.kernels._sizes import MOST_ELEMENTS, ImpossibleInputs, fitted, free_sizes
from tolera.kernels._trees import is_low_precision, is_real, short_name
from tolera.kernels._values import LARGE, ZERO_ROW, typical_size
from tolera.kernels._variations import Variation
from tolera.kernels._verdicts import Judge, Verdict, error_figures, is_narrower

REPEATED = Variation(kind="repeated")


@dataclass
class Result:
    variation: Variation
    outcome: Outcome
    verdict: Verdict = field(default_factory=Verdict)
    # Why it was refused or skipped.
    reason: str | None = None
    shapes: dict[str, list[int]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return "given, a second time" if self.variation is REPEATED else self.variation.name

    @property
    def was_judged(self) -> bool:
        return self.outcome not in ("refused", "skipped")

    @property
    def failing(self) -> list[str]:
        imprecise = [name for name in self.verdict.grades if name not in self.verdict.accepted]
        return imprecise if self.outcome == "imprecise" else self.verdict.wrong


class Trials:
    def __init__(
        self, kernel: Any, reference: Any, inputs: Inputs, slack: float, seed: int, progress: Progress
    ) -> None:
        self.inputs, self.slack, self.seed = inputs, slack, seed
        self.reference = Reference(reference, seed)
        self.results: list[Result] = []
        # As (kind, text).
        self.caveats: list[tuple[str, str]] = []
        self.errors: list[Record] = []
        self._kernel = Runner(kernel, "kernel", seed)
        self._progress = progress
        self._known: dict[str, Result] = {}
        self._usual_sizes: dict[str, float] = {}
        # The results whose formula has proved right in f32.
        self._cleared: set[str] = set()
        self._latest: tuple[str, Expected] | None = None

    @property
    def is_16_bit(self) -> bool:
        return any(is_real(each.values) and is_low_precision(each.values.dtype) for each in self.inputs.tensors)

    def run_given(self, tries_f32: bool) -> bool:
        """The given inputs, twice, and in f32. Returns whether the kernel's logic can be judged in f32."""
        self._progress.announce("given")
        first = first_runs(self._kernel, self.reference, self.inputs)
        self.inputs, self.caveats = first.inputs, first.caveats
        self._usual_sizes = {name: typical_size(each) for name, each in first.expected.truth.items() if is_real(each)}
        smaller = partial(self._wrong_when_smaller, tries_f32 and self.is_16_bit)
        standard = Standard(self.slack, judges_precision=True, is_truth_defined=True, wrong_when_smaller=smaller)
        judge = Judge(self._kernel, self.reference, self.inputs, standard)
        given = Result(Variation(), "right", judge.verdict(first.run, first.expected), shapes=_shapes_of(self.inputs))
        self.errors = error_figures(given.verdict)
        self.results += [given, self._repeated(first, given.verdict)]
        if first.run.overwrites_upstream:
            self.caveats.append(
                ("upstream", "the kernel overwrites the upstream gradient, which other code may still need")
            )
        self._latest = "given", first.expected
        del first, judge

        in_f32 = self.run(Variation(kind="dtype", in_f32=True)) if tries_f32 and self.is_16_bit else None
        if in_f32 and in_f32.was_judged and self._latest:
            results = self._latest[1].baseline.results
            self._cleared = {name for name, each in results.items() if not is_low_precision(each.dtype)}
            self._cleared -= set(in_f32.failing)
            for name in given.verdict.grades.keys() & set(in_f32.failing):
                given.verdict.grades[name] = Grade.WRONG
        given.outcome = self._outcome_of(given.verdict, judges_precision=True)
        self._known["given"] = given
        return in_f32 is not None and in_f32.was_judged

    def run(self, variation: Variation) -> Result:
        """And lists it in the report."""
        result = self.probe(variation, seeks_ties=True)
        if not any(result is other for other in self.results):
            self.results.append(result)
        return result

    def probe(self, variation: Variation, seeks_ties: bool) -> Result:
        if variation.name not in self._known:
            self._progress.announce(variation.name)
            self._known[variation.name] = self._result_of(variation, seeks_ties)
        return self._known[variation.name]

    def depends_on(self, blank: Blank, variation: Variation) -> bool:
        """Whether the kernel gives other results when that memory is zero."""
        self._progress.announce(variation.name)
        inputs = variation.applied_to(self.inputs, self.seed)
        baseline = self.reference.baseline(inputs)
        usual, again, other = (self._kernel.run(inputs, baseline, blank=each) for each in (None, None, blank))
        return bool(usual.differences(other)) and not usual.differences(again)

    def _result_of(self, variation: Variation, seeks_ties: bool) -> Result:
        try:
            inputs = variation.applied_to(self.inputs, self.seed)
            expected = self._expected(variation, inputs)
        except ImpossibleInputs as error:
            return Result(variation, "skipped", reason=str(error))
        except Exception as error:
            return Result(variation, "skipped", reason=_text_of(error))
        if not expected.has_finite_values:
            return Result(variation, "skipped", reason="the reference gives nothing finite")
        try:
            run = self._kernel.run(inputs, expected.baseline)
        except Exception as error:
            return Result(variation, "refused", reason=_text_of(error))
        for name, usual in expected.baseline.results.items() if variation.kind == "dtype" else ():
            if name in run.results and is_narrower(run.results[name].dtype, usual.dtype):
                return Result(
                    variation, "refused", reason=f"{name} is still {short_name(run.results[name].dtype)} for f32 inputs"
                )

        verdict = Judge(self._kernel, self.reference, inputs, self._standard(variation, seeks_ties)).verdict(
            run, expected
        )
        return Result(variation, self._outcome_of(verdict, judges_precision=False), verdict, shapes=_shapes_of(inputs))

    def _standard(self, variation: Variation, seeks_ties: bool) -> Standard:
        growth = max([1, *(new / old for old, new in variation.sizes.items())])
        # A mean or a softmax is rightly smaller along a longer axis.
        share = 0 if variation.values == "small values" else 1 / growth
        is_large = (variation.values or "").startswith(LARGE)
        is_long = growth > 4 and max(variation.sizes.values()) > 256
        unvaried = [each for each in self.results if each.variation.kind in ("given", "dtype")]
        return Standard(
            self.slack,
            is_truth_defined=variation.kind == "special",
            judges_gradients=variation.values is None or variation.kind != "special",
            usual_sizes={name: share * size for name, size in self._usual_sizes.items()},
            own_noise={name: noise for each in unvaried for name, noise in each.verdict.noise.items()},
            margin=16 if is_large else 4 if is_long else 1,
            seeks_ties=seeks_ties,
            has_large_values=is_large,
            has_many_ties=variation.values == ZERO_ROW,
            is_shown=not any(each.verdict.faults or each.verdict.wrong for each in self.results),
            known_wrong={name for each in unvaried for name in each.verdict.wrong},
            wrong_when_smaller=partial(self._wrong_when_smaller, True) if variation.kind == "dtype" else tuple,
        )

    def _wrong_when_smaller(self, in_f32: bool) -> list[str]:
        """To tell a fault from near ties or from noise takes several more runs, which cost less on a smaller copy."""
        sizes = fitted(self.inputs, {}, MOST_ELEMENTS, free_sizes(self.inputs))
        if not sizes or (self.is_16_bit and not in_f32):
            return []
        trial, latest = self._progress.trial, self._latest
        result = self.probe(Variation(kind="size", size=next(iter(sizes)), sizes=sizes, in_f32=in_f32), seeks_ties=True)
        self._progress.announce(trial)
        self._latest = latest
        return result.verdict.wrong

    def _expected(self, variation: Variation, inputs: Inputs) -> Expected:
        """Trials that differ only in storage share the reference's runs, and the one in f32 shares the truth."""
        key = variation.for_reference.name
        if self._latest and (self._latest[0], key) == ("given", "in f32"):
            self._latest = key, replace(self._latest[1], baseline=self.reference.baseline(inputs))
        elif not self._latest or self._latest[0] != key:
            self._latest = None
            self._latest = (
                key,
                self.reference.expected(
                    variation.for_reference.applied_to(self.inputs, self.seed) if variation.layout else inputs
                ),
            )
        return self._latest[1]

    def _outcome_of(self, verdict: Verdict, judges_precision: bool) -> Outcome:
        for name, grade in verdict.grades.items():
            if grade is Grade.SUSPECT:
                verdict.grades[name] = Grade.IMPRECISE if name in self._cleared else Grade.WRONG
        if verdict.faults or verdict.wrong:
            return "wrong"
        return "imprecise" if judges_precision and verdict.grades.keys() - verdict.accepted else "right"

    def _repeated(self, first: FirstRuns, given: Verdict) -> Result:
        verdict = Verdict(faults=[fault for fault in first.second_run.faults if fault not in given.faults])
        names = [name for name in first.run.differences(first.second_run) if name in first.expected.truth]
        judge = Judge(self._kernel, self.reference, self.inputs, Standard(self.slack, is_truth_defined=True))
        second = judge.verdict(first.second_run, first.expected) if names else verdict
        for name in names:
            a, b, truth = first.run.results[name], first.second_run.results[name], first.expected.truth[name]
            if name not in second.grades and name not in given.grades:
                continue
            if is_real(truth) and a.shape == b.shape == truth.shape:
                change = Sides(
                    (truth + (b - a.to(truth.dtype))).to(a.dtype), truth, first.expected.baseline.results[name]
                )
                if change.passes(max(self.slack, change.slack_of_logic)):
                    continue
            verdict.grades[name], verdict.report = Grade.WRONG, second.report
            verdict.faults.append(f"two runs on the same inputs give different values in {name}, beyond the noise")
        if names and not verdict.grades:
            self.caveats.append(("nondeterministic", f"two runs differ in {' and '.join(names)}, within the noise"))
        return Result(REPEATED, "wrong" if verdict.faults else "right", verdict, shapes=_shapes_of(self.inputs))


def _shapes_of(inputs: Inputs) -> dict[str, list[int]]:
    return {each.name: list(each.values.shape) for each in inputs.passed}


def _text_of(error: Exception) -> str:
    # Triton wraps the cause in an error that quotes the source.
    while error.__cause__ is not None and isinstance(error.__cause__, Exception):
        error = error.__cause__
    lines = str(error).strip().splitlines()
    return f"{type(error).__name__}: {lines[0][:160]}" if lines else type(error).__name__
