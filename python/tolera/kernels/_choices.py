"""Indices that differ from the reference's. They are right if what they select is as good, but for rounding."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import torch

from tolera._compare import compare
from tolera._selections import Selection
from tolera.kernels._inputs import Inputs
from tolera.kernels._operations import Operations
from tolera.kernels._reference import Expected, Reference
from tolera.kernels._trees import is_real

# Where two scores have changed places, both have been rounded.
_SLACK = 2


@dataclass
class Choices:
    # The kernel's indices, by the number of the reference's selection that is to return them.
    accepted: dict[int, Any] = field(default_factory=dict)
    # What is wrong with the others, by the name of the result.
    faults: dict[str, str] = field(default_factory=dict)


def choices_of(actual: Mapping[str, Any], inputs: Inputs, expected: Expected, reference: Reference) -> Choices:
    """For those of the integer results in `actual` that the reference takes from a top-k, a sort or the like."""
    wide, usual = Operations(True, {}), Operations(False, {})
    reference.truth(inputs, reference.baseline(inputs, usual), wide)
    choices = Choices()
    for name, indices in actual.items():
        for number, (selection, rounded) in enumerate(zip(wide.selections, usual.selections, strict=False)):
            if not _is_start_of(expected.truth[name], selection) or rounded.scores.shape != selection.scores.shape:
                continue
            rows = selection.as_rows(indices.long())
            if fault := _fault_of(rows, selection, rounded.scores):
                choices.faults[name] = f"{name} {fault}"
            else:
                choices.accepted[number] = selection.completed(rows)
            break
    return choices


def _is_start_of(indices: Any, selection: Selection) -> bool:
    """A top-k is often written as the first of a sort."""
    count, rest = divmod(indices.numel(), max(selection.indices[..., :1].numel(), 1))
    if rest or not 0 < count <= selection.indices.shape[-1]:
        return False
    return bool(torch.equal(selection.as_rows(indices.long()), selection.indices[..., :count]))


def _fault_of(rows: Any, selection: Selection, rounded_scores: Any) -> str | None:
    size = selection.scores.shape[-1]
    if (outside := rows[(rows < 0) | (rows >= size)]).numel():
        return f"holds the index {int(outside[0])}, which is outside 0 to {size - 1}"
    ordered = rows.sort(-1).values
    if (repeated := ordered[..., 1:][ordered[..., 1:] == ordered[..., :-1]]).numel():
        return f"holds the index {int(repeated[0])} twice in one row"
    own = selection.indices[..., : rows.shape[-1]]
    if not selection.is_ordered:
        rows, own = (each.gather(-1, selection.scores.gather(-1, each).argsort(-1)) for each in (rows, own))
    chosen, best = selection.scores.gather(-1, rows), selection.scores.gather(-1, own)
    if is_real(best):
        baseline = rounded_scores.gather(-1, own)
        report = compare(
            chosen.to(baseline.dtype), best, baseline=baseline, slack=_SLACK, equal_nan=True, diagnose=False
        )
    else:
        report = compare(chosen, best, exact=True, diagnose=False)
    if report.ok:
        return None
    at = (chosen.double() - best.double()).abs().nan_to_num(0).argmax()
    found, wanted = (
        f"{each.flatten()[at]} (worth {worth.flatten()[at]:.7g})" for each, worth in ((rows, chosen), (own, best))
    )
    return f"selects {found} where the reference selects {wanted}, which is no near tie"
