"""What the report of a replay says beside its verdicts."""

from collections.abc import Mapping, Sequence
from typing import Any

from tolera.models._held_tensors import is_tensor
from tolera.models._model_inputs import Inputs
from tolera.models._module_calls import ModelCalls
from tolera.models._near_ties import NearTies
from tolera.models._recorded import Recorded
from tolera.models._replay_limits import Precisions
from tolera.models._run_notes import RunNotes
from tolera.models._verdicts import FEW_PARTNERS, Facts

# With smaller scores, a softmax magnifies their rounding no more than a probe allows for.
_LARGE_SCORE = 16


def add_notes_on_models(facts: Facts, on_port: RunNotes, reference: Any, calls: ModelCalls) -> None:
    on_reference = RunNotes()
    on_reference.conclude(reference, "reference", calls)
    facts.caveats += on_port.caveats + on_reference.caveats
    facts.hints_on_failure += on_port.hints + on_reference.hints


def add_hints_on_options(facts: Facts, precisions: Precisions, inputs: Inputs, mask: Any) -> None:
    for glob in precisions.unused_globs():
        facts.hint(f"the glob {glob!r} of computed_in matches no module")
    padding: Any = inputs.kwargs.get("attention_mask")
    if mask is None and is_tensor(padding) and padding.dim() == 2 and padding.any() and not padding.all():
        facts.hints_on_failure.append("the inputs are padded; to leave the padding out, give mask=attention_mask")


def add_hints_on_ties(facts: Facts, ties: NearTies) -> None:
    facts.hints_on_failure += ties.refusals()[:1]
    if tied := ties.tied_modules():
        more = f" and {len(tied) - 1} more" if tied[1:] else ""
        facts.hints_on_pass.append(f"at near ties in {tied[0]}{more}, the reference went on with the port's choice")


def add_notes_on_partners(facts: Facts, has_partner: Sequence[bool], has_other_names: bool) -> None:
    """`has_partner` has an entry for each inner output of the reference."""
    if 2 * sum(has_partner) < len(has_partner):
        text = "most inner modules were not checked" if any(has_partner) else "no inner module was checked"
        facts.caveats.insert(0, (FEW_PARTNERS, text))
    if has_other_names:
        facts.hint(
            'modules pair by name; if the port has other names, give pair="content" to pair them by their values'
        )


def add_hints_on_places(
    facts: Facts,
    recorded: Recorded,
    partners: Mapping[str, str],
    calls: ModelCalls,
    unchecked_before: Mapping[str, int],
) -> None:
    after_port_code = set(recorded.notes.after_code if recorded.notes else recorded.names)
    for name, partner in partners.items():
        shown = recorded.renamed(name)
        if count := unchecked_before[name]:
            unchecked = "the output before it has" if count == 1 else f"the {count:,} outputs before it have"
            facts.hint_if_first(
                name,
                f"the error arises in or before {shown}: {unchecked} no partner, so an error there shows only here",
            )
        elif name in calls.after_code or partner in after_port_code:
            facts.hint_if_first(
                name,
                f"the error arises in or just before {shown}: code between modules, such as attention or a "
                "residual sum, is not recorded, so its error shows at the next module",
            )
        if partner != shown:
            facts.hint_if_first(name, f"in the recording, {shown} is '{partner}'")


def magnified(name: str, times: float, largest_score: float) -> str:
    cause = f", as the scores of its softmax reach {largest_score:,.0f}" if largest_score > _LARGE_SCORE else ""
    return (
        f"{name} magnifies rounding about {times:,.0f} times{cause}. With its operands rounded like the port's, the "
        "reference is about as far off, so this looks like a loss of precision and not a fault of logic: compute this "
        "step in a wider dtype"
    )
