"""Finds the recorded tensor for each output of a replay by its values. src/compare/pairing measures the distances."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from tolera import _core
from tolera.models._module_calls import outputs_of_model
from tolera.models._recorded import Recorded, fitted
from tolera.models._replay_limits import precision_of

PartnerOf: TypeAlias = Callable[[str, Any], str | None]
"""Gets the name of an output and its tensor, and returns the name of the recorded tensor that is to replace it."""

_Form: TypeAlias = tuple[tuple[int, ...], bool]

# A module's result is used within about a layer, which has so many outputs.
_OUTPUTS_OF_TRIAL = 16
# A graph spells out an activation or a norm in up to so many values of one shape.
_MOST_GUESSES = 6
# Each costs up to eight runs of the reference.
_MOST_SUSPECTS = 8


def is_by_content(recorded: Recorded, keywords: Mapping[str, Any]) -> bool:
    """The values of a graph are not named after modules, so there it is the default."""
    is_unasked = all(keywords.get(option) is None for option in ("pair", "rename", "map"))
    return keywords.get("pair") == "content" or (is_unasked and recorded.graph_outputs is not None)


class _Output(NamedTuple):
    form: _Form
    dtype: Any
    fingerprint: _core.Fingerprint


class _Match(NamedTuple):
    turn: int  # of the recorded tensor
    is_near: bool


class _Trial(NamedTuple):
    suspect: int | None  # the first output that has a distant partner, and had not been decided
    matches: list[_Match | None]  # from the suspect on

    @property
    def agreeing(self) -> int:
        return sum(match is not None and match.is_near for match in self.matches[1:])


class _TrialIsOver(BaseException):
    """No `except Exception` of the model's must catch it."""


class PartnersByContent:
    """`run_with` runs the reference with the partners that it is given."""

    def __init__(
        self, recorded: Recorded, reference: Any, run_with: Callable[[PartnerOf], None], kept: Any, computed_in: Any
    ) -> None:
        self._recorded = recorded
        self._run_with = run_with
        self._kept = kept
        plain_run: dict[str, _Output] = {}
        run_with(lambda name, tensor: plain_run.update({name: self._output_from(tensor)}))
        self._forms = {name: output.form for name, output in plain_run.items()}
        self._results = recorded.graph_outputs
        if self._results is None:
            # Other names than a model's, but nothing follows the last.
            self._results = outputs_of_model(recorded.names, reference) or recorded.names[-1:]
        self._named = {name: partner for name in plain_run if (partner := self._named_like(name)) is not None}
        self._declared = self._declared_partners(outputs_of_model(plain_run, reference))
        self._partners: dict[str, str] = {}
        self._guesses: dict[int, int | None] = {}  # by output; None leaves it without a partner
        self._start_search(plain_run, computed_in)
        if self._search.expects_fault():
            self._settle_first_fault()

    def partner_of(self, name: str, output: Any) -> str | None:
        match = self._match(name, output)
        found = None if match is None else self._names[match.turn]
        partner = self._named.get(name) or self._declared.get(name) or found
        if partner is not None:
            self._partners[name] = partner
        return partner

    def returned_by_port(self) -> list[str]:
        """Those of the port's results that the replay has not checked."""
        partners = self._partners
        checked = set(partners.values())

        def is_copy_of_partner(tensor: Any) -> bool:
            """A graph may end with a node that only copies its result, or casts it to another float."""
            alike = (partner for name, partner in partners.items() if self._forms.get(name) == _form_of(tensor))
            return any(
                _core.all_close(tensor, other.to(tensor.dtype) if tensor.is_floating_point() else other, 0, 0, True)
                for other in map(self._recorded.read, reversed(list(alike)))
                if _form_of(other) == _form_of(tensor)
            )

        unchecked = (name for name in self._results or () if name not in checked)
        return [name for name in unchecked if not is_copy_of_partner(self._recorded.read(name))]

    def _named_like(self, name: str) -> str | None:
        """An exporter names values after operators, as people do modules. There only a rule of the user's counts."""
        partner = self._recorded.named_like(name)
        return None if partner == name and self._recorded.graph_outputs is not None else partner

    def _declared_partners(self, returned: list[str]) -> dict[str, str]:
        """A graph's outputs stand for what the model returns: by their keys, or in their order if the shapes fit."""
        declared = self._recorded.graph_outputs or []
        by_key = {name: key for name in returned if (key := name.partition(".")[2]) in declared and not key.isdigit()}
        own = [name for name in returned if name not in by_key]
        theirs = [name for name in declared if name not in by_key.values()]
        if [self._forms[name] for name in own] != [_form_of(self._recorded.read(name)) for name in theirs]:
            return by_key
        return by_key | dict(zip(own, theirs, strict=True))

    def _start_search(self, plain_run: Mapping[str, _Output], computed_in: Any) -> None:
        forms = set(self._forms.values())
        candidates = {}
        for name in self._recorded.names:
            tensor = self._recorded.read(name)
            if _form_of(tensor) in forms and tensor.numel():
                candidates[name] = self._output_from(tensor)
        self._names = list(candidates)
        turns = {name: turn for turn, name in enumerate(candidates)}

        def is_measured(name: str) -> bool:
            partner = self._named.get(name)
            return partner is None or (partner in candidates and candidates[partner].form == self._forms[name])

        self._numbers = {name: number for number, name in enumerate(filter(is_measured, plain_run))}
        self._search = _core.ReplayPartners(
            [candidate.fingerprint for candidate in candidates.values()],
            [plain_run[name].fingerprint for name in self._numbers],
            [turns[self._named[name]] if name in self._named else -1 for name in self._numbers],
            _core.epsilon_of(
                precision_of((each.dtype for each in candidates.values()), plain_run.values(), computed_in)
            ),
        )

    def _match(self, name: str, output: Any) -> _Match | None:
        number = self._numbers.get(name)
        if number == 0:
            self._search.restart()
        if number is None or (guess := self._guesses.get(number, 0)) is None:
            return None
        match = self._search.match(number, self._output_from(output).fingerprint, guess)
        return None if match is None else _Match(*match)

    def _settle_first_fault(self) -> None:
        """A module that no recorded tensor is near to is either faulty, or has no tensor of its own in the port.

        Its values do not tell which, but those of the next modules do: they agree once it has the right partner, or,
        if it has none, once it is left alone.
        """
        for _ in range(_MOST_SUSPECTS):
            paired = self._trial(None, 0)
            if (suspect := paired.suspect) is None:
                return
            alone = self._trial(suspect, None)
            guess, best = 0, paired
            for other in range(1, _MOST_GUESSES + 1):
                if best.agreeing > alone.agreeing or (trial := self._trial(suspect, other)).matches[0] is None:
                    break
                if trial.agreeing > best.agreeing:
                    guess, best = other, trial
            is_faulty = (best.agreeing, _is_in_order(best.matches[0], alone)) > (alone.agreeing, False)
            self._guesses[suspect] = guess if is_faulty else None
            if is_faulty:
                return

    def _trial(self, suspect: int | None, guess: int | None) -> _Trial:
        """Replays up to a little behind the suspect. Without one, it looks for the next."""
        if suspect is not None:
            self._guesses[suspect] = guess
        matches: list[_Match | None] = []

        def partner_of(name: str, output: Any) -> str | None:
            nonlocal suspect
            match, number = self._match(name, output), self._numbers.get(name)
            if suspect is None and match is not None and not match.is_near and name not in self._named:
                suspect = number
            if matches or (number is not None and number == suspect):
                matches.append(match)
            if len(matches) > _OUTPUTS_OF_TRIAL:
                raise _TrialIsOver
            return self._named.get(name) or (None if match is None else self._names[match.turn])

        with suppress(_TrialIsOver):
            self._run_with(partner_of)
        return _Trial(suspect, matches or [None])

    def _output_from(self, tensor: Any) -> _Output:
        values = tensor.detach().abs() if tensor.is_complex() else tensor.detach()
        if (kept := fitted(self._kept, tensor)) is not None:
            values = values.where(kept, values.new_zeros(()))
        return _Output(_form_of(tensor), tensor.dtype, _core.Fingerprint(values.cpu()))


def _is_in_order(match: _Match | None, alone: _Trial) -> bool:
    """Whether the port computed it no later than the partner of the next module."""
    following = next(filter(None, alone.matches), None)
    return match is not None and (following is None or match.turn <= following.turn)


def _form_of(tensor: Any) -> _Form:
    return tuple(tensor.shape), tensor.is_floating_point() or tensor.is_complex()
