"""The verdicts of a replay. Each pair is compared as it comes, and only a tensor that fails is kept."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tolera import _core
from tolera._report import Report
from tolera.models._recorded import Recorded
from tolera.models._replay_limits import Precision

# The kind of caveat that the verdict starts with.
FEW_PARTNERS = "few_partners"
_CRITERIA = ("rtol", "atol", "exact", "rounded", "noise", "max_ulp", "max_rel_l2", "max_mismatch", "baseline")
# Failing tensors are kept up to this size in all, only to tell whether one has the values of another.
_MOST_BYTES_KEPT = 256 << 20


def has_criterion(keywords: dict[str, Any]) -> bool:
    """A tolerance by glob is for some tensors only."""
    values = map(keywords.get, _CRITERIA)
    return any(value is not None and value is not False and not hasattr(value, "items") for value in values)


class Verdict(NamedTuple):
    ok: bool
    is_within_reach: bool = False  # a probe could make it pass
    is_noise: bool = False  # it fails by the size of a finite error
    has_cause: bool = False
    magnification: float = 0  # of rounding, if a probe has had about as much error


@dataclass
class _Pair:
    actual_name: str  # it pairs with the expected one under the options
    actual: _core.Source | None
    expected: _core.Source
    precision: Precision | None = None
    verdict: Verdict = field(default_factory=lambda: Verdict(True))
    truth: Any = None  # while a probe may be of use
    is_gradient: bool = False


@dataclass
class Facts:
    """What the report is to say beside the verdicts. python/bindings/replay.cc reads it."""

    is_incomplete: bool
    required: dict[str, str] = field(default_factory=dict)  # names that need a partner, each with a verb: "returns"
    caveats: list[tuple[str, str]] = field(default_factory=list)  # each a kind and a text
    hints_if_first: dict[str, list[str]] = field(default_factory=dict)  # by the name of the first failure
    hints_on_failure: list[str] = field(default_factory=list)
    hints_on_pass: list[str] = field(default_factory=list)

    def hint(self, text: str) -> None:
        self.hints_on_failure.append(text)
        self.hints_on_pass.append(text)

    def hint_if_first(self, name: str, text: str) -> None:
        self.hints_if_first.setdefault(name, []).append(text)


class Verdicts:
    """The first failure, in the order in which the pairs have come, is where the report says to start."""

    def __init__(self, recorded: Recorded, keywords: dict[str, Any]) -> None:
        self.by_modules = not has_criterion(keywords)
        options = {"allow_missing": True, **keywords, "pair": None, "computed_in": None}
        sides = _core.Sides.in_memory(recorded.file or [], [], options | ({"noise": True} if self.by_modules else {}))
        self._core = _core.Replay(sides, self.by_modules)
        self.map_rows, self.leaves_out = self._core.map_rows, self._core.leaves_out
        self.facts = Facts(recorded.is_incomplete)
        self._pairs: dict[str, _Pair] = {}
        self._only_actual: dict[str, _core.Source] = {}
        self._bytes_kept = 0
        self._has_failed = False

    def judge(self, name: str, actual: Any, expected: Any, precision: Precision | None, actual_name: str = "") -> None:
        """`actual` is a tensor or a Source that stays as it is. `expected` is a tensor, which may change afterwards."""
        pair = self._pairs[name] = _Pair(actual_name or name, _source_of(actual), _source_of(expected), precision)
        is_due = not (precision and precision.is_quantised and expected.is_floating_point())
        if is_due:
            self._judge(name, pair, None)
        verdict = pair.verdict
        # Where the first failure has no cause, the probe also tells whether rounding is magnified beyond all limits.
        is_unexplained = verdict.is_noise and not verdict.has_cause and not self._has_failed
        is_inexact = expected.is_floating_point() or expected.is_complex()
        is_suspect = self.by_modules and is_inexact and (verdict.is_within_reach or is_unexplained)
        self._has_failed |= not verdict.ok and not verdict.is_within_reach
        if is_suspect or not is_due:
            pair.truth = expected.clone()
            pair.expected = _source_of(pair.truth)
        elif not verdict.ok and self._bytes_kept + expected.nbytes <= _MOST_BYTES_KEPT:
            self._bytes_kept += expected.nbytes
            pair.expected = _source_of(expected.clone())
        else:
            self._let_go(pair)

    def end_forward(self) -> None:
        """If the forward pass is right, the hints on its failure would mislead."""
        if all(pair.verdict.ok for pair in self._pairs.values()):
            self.facts.hints_on_failure = []

    def judge_backward(
        self, name: str, sides: tuple[Any, Any], precision: Precision | None, probe: Any, is_gradient: bool
    ) -> bool:
        """Two tensors of a run with gradients, which stay as they are. Its caller runs the probe."""
        actual, expected = map(_source_of, sides)
        pair = self._pairs[name] = _Pair(name, actual, expected, precision, is_gradient=is_gradient)
        self._judge(name, pair, None if probe is None else _source_of(probe))
        if pair.verdict.ok:
            self._let_go(pair)
        return pair.verdict.ok

    def suspects(self) -> dict[str, Precision]:
        """The pairs that wait for a probe."""
        return {name: pair.precision for name, pair in self._pairs.items() if pair.truth is not None and pair.precision}

    def truth_of(self, name: str) -> Any:
        return self._pairs[name].truth

    def judge_again(self, name: str, probe: Any) -> Verdict:
        """`probe` is a suspect's truth with the errors that rounding alone gives it, or None."""
        pair = self._pairs[name]
        self._judge(name, pair, None if probe is None else _source_of(probe))
        pair.truth = None
        if pair.verdict.ok:
            self._let_go(pair)
        return pair.verdict

    def only_expected(self, name: str, expected: Any = None) -> None:
        """Without a tensor, the pair of that name is parted."""
        source = self._pairs[name].expected if expected is None else _source_of(expected)
        self._pairs[name] = _Pair("", None, source.stand_in())

    def only_actual(self, name: str, actual: Any) -> None:
        self._only_actual[name] = _source_of(actual)

    def report(self) -> Report:
        actual = [(pair.actual_name, pair.actual) for pair in self._pairs.values() if pair.actual]
        expected = [(name, pair.expected) for name, pair in self._pairs.items()]
        return Report(self._core.report(actual + list(self._only_actual.items()), expected, self.facts))

    def _judge(self, name: str, pair: _Pair, probe: _core.Source | None) -> None:
        assert pair.actual is not None
        dtype, is_quantised, _ = pair.precision or (None, False, 0)
        found = self._core.judge(
            (pair.actual_name, pair.actual), (name, pair.expected), dtype, is_quantised, pair.is_gradient, probe
        )
        pair.verdict = Verdict(*found) if found else Verdict(True)

    @staticmethod
    def _let_go(pair: _Pair) -> None:
        """Where the two agree, the recorded values stand for both when the report looks for twins."""
        is_alike = pair.verdict.ok and pair.actual is not None and pair.actual.shape == pair.expected.shape
        pair.expected = pair.actual if pair.actual and is_alike else pair.expected.stand_in()


def _source_of(tensor: Any) -> _core.Source:
    return tensor if isinstance(tensor, _core.Source) else _core.Source.of(tensor, "an output")
