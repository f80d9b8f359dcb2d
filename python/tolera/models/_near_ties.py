"""Lets the reference select what the port has selected, wherever rounding can have decided that.

The port's choices are not matched by name: a choice belongs to a selection if it is about as good by its scores.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch

from tolera._selections import THRESHOLD, Selection
from tolera.models._module_calls import ModelCalls
from tolera.models._operations import Selections

# Two scores have changed places. Each was rounded by up to half an epsilon, and so were the terms that it came from.
_EPSILONS_OF_TIE = 2
# As for a module's output, a probe may show that rounding is magnified, as it is by a softmax, but only so far.
_MOST_MAGNIFICATION = 16
# The gap is of two scores, and each may be as far off as the worst one of the probe.
_GAP_TO_PROBE = 2
# Beside the chosen scores, the probe looks at so many of each row, which matters where there are few rows.
_FURTHER_SCORES = 8


class _Match(NamedTuple):
    """One choice of the port, held against a selection."""

    rows: Any  # its indices, or the selection's own in a row that is refused
    refused: int
    gap: float = 0  # the largest of the rows that are taken, as a share of the scores
    in_own_order: Any = None  # the same indices, if the port has ordered them otherwise
    refusal: str = ""
    width: int = 0  # so many indices of each row are the port's


@dataclass
class _Taken:
    module: str
    shape: tuple[int, ...]  # of the scores
    match: _Match
    limit: float  # for the gap
    is_threshold: bool
    # Until a probe has shown that the gap is rounding: some columns of the scores, their values and their scales.
    doubted: tuple[Any, Any, Any] | None = None


class _Choices:
    """Indices of the port, in the order of its run."""

    def __init__(self, tensors: Sequence[Any]) -> None:
        self._tensors = tensors
        self._next = 0

    def best_for(self, selection: Selection, match_of: Callable[[Any], _Match]) -> _Match | None:
        """None if no choice agrees with the selection in half of its rows."""
        rows, count = selection.scores[..., 0].numel(), selection.indices.shape[-1]

        def width(number: int) -> float:
            return float(self._tensors[number].numel() / rows)

        def fits(own: float) -> bool:
            """A top-k may be the first of a sort, on either side."""
            if selection.operation == THRESHOLD:
                return own == 1
            is_first_of_sort = own < count and selection.operation.endswith("sort")
            return own == count or (own % 1 == 0 and own > 0 and is_first_of_sort) or own == selection.scores.shape[-1]

        in_turn = [*range(self._next, len(self._tensors)), *range(self._next)]
        best, best_number = None, 0
        of_kind = (number for number in in_turn if self._is_threshold(number) == (selection.operation == THRESHOLD))
        for number in filter(lambda number: fits(width(number)), of_kind):
            given = selection.as_rows(self._tensors[number].long())[..., :count]
            match = match_of(given)._replace(width=given.shape[-1])
            if 2 * match.refused <= rows and (best is None or match.refused < best.refused):
                best, best_number = match, number
            if not match.refused:
                break
        if best is not None:
            self._next = best_number + 1
        return best

    def _is_threshold(self, number: int) -> bool:
        return self._tensors[number].dtype is torch.bool


class NearTies:
    """`chosen` are what the port's operations have selected, and `returned` the integers that its modules gave."""

    def __init__(self, chosen: Sequence[Any], returned: Sequence[Any], epsilon_of: Callable[[str], float]) -> None:
        self._chosen, self._returned = chosen, returned
        self._epsilon_of = epsilon_of
        self._taken: list[_Taken] = []
        self._routed: list[str] | None = None  # the modules around the one that has last selected
        self._limits: dict[int, float] = {}  # by selection, where a probe has measured it
        self.may_reorder = True

    def following(self, calls: ModelCalls) -> Selections:
        """The mode for a run that is to be judged."""
        self._taken, self._routed = [], None
        chosen, returned = _Choices(self._chosen), _Choices(self._returned)

        def choose(on_device: Selection) -> Any:
            selection, module = on_device.on_cpu(), calls.running[-1]
            if selection.operation != THRESHOLD:
                self._routed = calls.running[:-1] or calls.running[:1]
            usual = _EPSILONS_OF_TIE * self._epsilon_of(module) if selection.scores.is_floating_point() else 0
            measured = self._limits.get(len(self._taken))
            limit = _MOST_MAGNIFICATION * usual if measured is None else measured
            matches = [
                choices.best_for(selection, lambda rows: _match_of(selection, rows, limit, self.may_reorder))
                for choices in (chosen, returned)
            ]
            match = _preferred(*matches) or _Match(selection.indices, 0)
            taken = _Taken(module, selection.scores.shape, match, usual, selection.operation == THRESHOLD)
            if measured is None and match.gap > usual:
                taken.doubted = _sample_of(selection, match.rows)
            self._taken.append(taken)
            return None if match.rows.equal(selection.indices) else match.rows

        return Selections(choose, calls)

    def repeated(self, in_own_order: bool = False, see: Callable[[int, Any], None] | None = None) -> Selections:
        """The mode for another run, which is to choose the same. `see` gets each selection's number and scores."""
        numbered = enumerate(self._taken)

        def choose(selection: Selection) -> Any:
            number, taken = next(numbered, (0, None))
            if taken is None or (taken.shape, taken.match.rows.shape) != (
                selection.scores.shape,
                selection.indices.shape,
            ):
                return None
            if see is not None:
                see(number, selection.scores)
            is_reordered = in_own_order and taken.match.in_own_order is not None
            return taken.match.in_own_order if is_reordered else taken.match.rows

        return Selections(choose)

    def is_routing(self, running: list[str]) -> bool:
        """Whether the innermost of these modules runs after a selection, and within the module around that."""
        return self._routed is not None and running[:-1][: len(self._routed)] == self._routed

    def doubted_modules(self) -> set[str]:
        return {taken.module for taken in self._taken if taken.doubted}

    def measuring(self, scale: float, modules: set[str]) -> Selections:
        """The mode for a probe, whose errors count `scale` times. It settles the doubts in these modules."""

        def see(number: int, probed: Any) -> None:
            taken = self._taken[number]
            if taken.doubted and taken.module in modules:
                columns, scores, scales = taken.doubted
                errors = ((probed.cpu().gather(-1, columns).double() - scores) / scales).abs().nan_to_num(0, 0, 0)
                magnified = _GAP_TO_PROBE * scale * float(errors.max())
                if taken.is_threshold:
                    # One quotient of small scores must not excuse all others, so each is held to its own error.
                    gaps = (scores[..., 0] - scores[..., 1]).abs() / scales[..., 0]
                    if (gaps > (_GAP_TO_PROBE * scale * errors.amax(-1)).clamp(min=taken.limit)).any():
                        return
                taken.limit = min(max(magnified, taken.limit), _MOST_MAGNIFICATION * taken.limit)

        return self.repeated(see=see)

    def take_back_doubted(self) -> bool:
        """Whether a choice has turned out to be no near tie. The next run then refuses it."""
        doubted = {number: taken for number, taken in enumerate(self._taken) if taken.doubted}
        self._limits |= {number: taken.limit for number, taken in doubted.items()}
        return any(taken.match.gap > taken.limit for taken in doubted.values())

    def reordered_modules(self) -> list[str]:
        return [taken.module for taken in self._taken if taken.match.in_own_order is not None]

    def refusals(self) -> list[str]:
        return [f"in {taken.module}, {taken.match.refusal}" for taken in self._taken if taken.match.refused]

    def tied_modules(self) -> list[str]:
        """Those in which the port's choice has replaced one of other scores."""
        return list(dict.fromkeys(taken.module for taken in self._taken if taken.match.gap > 0))


def _preferred(chosen: _Match | None, returned: _Match | None) -> _Match | None:
    """A module may put its choice in another order before it returns it."""
    if chosen is None or returned is None:
        return chosen or returned
    first, second = (match.rows[..., : returned.width] for match in (chosen, returned))
    is_reordered = first.sort(-1).values.equal(second.sort(-1).values) and not first.equal(second)
    return returned if is_reordered else chosen


def _match_of(selection: Selection, given: Any, limit: float, may_reorder: bool) -> _Match:
    own = selection.indices[..., : given.shape[-1]]
    if given.equal(own):
        return _Match(selection.indices, 0)
    ascending = given.sort(-1).values
    is_valid = (ascending[..., 0] >= 0) & (ascending[..., -1] < selection.scores.shape[-1])
    is_valid &= (ascending.diff(dim=-1) > 0).all(-1)
    rows = given.where(is_valid[..., None], own)
    best, worth = (selection.scores.gather(-1, each).double() for each in (own, rows))
    least = _least_scale(selection, best)
    in_order, as_sets = _gaps(worth, best, least), _gaps(worth.sort(-1).values, best.sort(-1).values, least)

    # Where only some are taken, their order may be of no account. The caller finds out whether it is.
    is_subset = given.shape[-1] < selection.scores.shape[-1] or selection.operation == "topk"
    is_reordered = (in_order > limit) & (as_sets <= limit) & (is_subset and may_reorder and selection.is_ordered)
    gaps = as_sets if is_reordered.any() or not selection.is_ordered else in_order
    is_taken = is_valid & (gaps <= limit)
    rows = rows.where(is_taken[..., None], own)
    in_own_order = None
    if is_reordered.any():
        by_worth = rows.gather(-1, selection.scores.gather(-1, rows).argsort(-1))
        in_own_order = selection.completed(rows.scatter(-1, best.argsort(-1), by_worth))
    refusal = ""
    if not is_taken.all():
        row = int((~is_taken).flatten().nonzero()[0])
        theirs, ours = (str(each.reshape(is_taken.numel(), -1)[row].tolist()[:16]) for each in (given, own))
        refusal = f"the port selects {theirs} in row {row} and the reference {ours}, which is not a near tie"
        if selection.operation == THRESHOLD:
            refusal = f"the two models put score {row} on different sides of a threshold, which is not a near tie"
    gap = float(gaps.where(is_taken, 0).max())
    return _Match(selection.completed(rows), int((~is_taken).sum()), gap, in_own_order, refusal)


def _least_scale(selection: Selection, best: Any) -> Any:
    """A score near zero is a sum of larger terms, and has the error of a typical score of its row."""
    sizes = selection.scores.double().abs()
    if selection.operation == THRESHOLD:  # a row is only one score and the threshold
        return sizes[..., 0].masked_fill(sizes[..., 0].isinf(), math.nan).nanmedian().nan_to_num(0)
    typical = sizes.masked_fill(sizes.isinf(), math.nan).nanmedian(-1, keepdim=True).values.nan_to_num(0)
    # Most of a row may be the fill of a mask.
    return typical.clamp(max=float(best.abs().nan_to_num(0, 0, 0).max()))


def _gaps(worth: Any, best: Any, least: Any) -> Any:
    """For each row, the largest as a share of the scores."""
    gaps = ((worth - best).abs() / best.abs().maximum(least)).nan_to_num(math.inf, math.inf)
    return gaps.masked_fill((worth == best) | (worth.isnan() & best.isnan()), 0).amax(-1)


def _sample_of(selection: Selection, rows: Any) -> tuple[Any, Any, Any]:
    further = torch.arange(min(_FURTHER_SCORES, selection.scores.shape[-1])).expand(*rows.shape[:-1], -1)
    columns = torch.cat([selection.indices, rows, further], -1)
    scores = selection.scores.gather(-1, columns).double()
    return columns, scores, scores.abs().maximum(_least_scale(selection, scores[..., : rows.shape[-1]]))
