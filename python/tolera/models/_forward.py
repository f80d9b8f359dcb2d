"""The replay of a forward pass: the runs of the reference, and which outputs are compared in them."""

from collections.abc import Callable
from typing import Any

from tolera._compare import compare
from tolera.models._buffers import keeping_written
from tolera.models._compiled import named_modules
from tolera.models._model_inputs import Inputs, dtype_of_weights, holds_weights
from tolera.models._model_runs import results_of, run
from tolera.models._module_calls import ModelCalls, is_argument, outputs_of_model
from tolera.models._near_ties import NearTies
from tolera.models._partners_by_content import PartnersByContent, is_by_content
from tolera.models._recorded import Recorded, kept_positions
from tolera.models._regrouped import has_rows_in_other_order, outputs_of_fused_modules
from tolera.models._remarks import (
    add_hints_on_options,
    add_hints_on_places,
    add_hints_on_ties,
    add_notes_on_models,
    add_notes_on_partners,
    magnified,
)
from tolera.models._replay_limits import Precision, Precisions, is_int8
from tolera.models._rounding_probe import QuantisedOperands, RoundedOperands, epsilon_of_step
from tolera.models._run_notes import RunNotes
from tolera.models._substitution import Substitution
from tolera.models._verdicts import Verdicts

# Another order of a sum, handed on through a whole model, stays within so many times the error of one operation.
_STEPS_OF_MODEL = 16


class ForwardReplay:
    """It runs when it is made. `inputs` have the dtypes that the reference needs."""

    def __init__(self, reference: Any, inputs: Inputs, recorded: Recorded, keywords: dict[str, Any]) -> None:
        self.reference, self.inputs, self.recorded = reference, inputs, recorded
        self.kept = kept_positions(keywords)
        self._keywords = keywords
        self._modules = named_modules(reference)
        self._notes = recorded.notes or RunNotes()
        self.verdicts = Verdicts(recorded, keywords)
        recorded.prepare(self.verdicts.map_rows(), self.verdicts.leaves_out)
        self._fused = outputs_of_fused_modules(recorded, self._modules)
        recorded.leave_out(self._fused)
        self.precisions = Precisions(recorded.float_dtypes(), dtype_of_weights(reference), keywords.get("computed_in"))
        self._search = None
        if is_by_content(recorded, keywords):
            self._search = PartnersByContent(
                recorded, reference, self._run_with, self.kept, keywords.get("computed_in")
            )
        choices = ([], []) if keywords.get("exact") else (self._notes.choices, recorded.indices())
        self.ties = NearTies(*choices, lambda module: epsilon_of_step(self.precision_of(module)))

        self._judge()
        if self.ties.take_back_doubted() | self._forbid_other_order():
            self.verdicts = Verdicts(recorded, keywords)
            self._judge()
        self._add_unpaired()
        for name in recorded.mapped_outputs():
            if name not in self._calls.modules and not self.verdicts.leaves_out(name):
                raise ValueError(f"the map names {name!r}, but the reference has no such output")
        facts = self.verdicts.facts
        add_notes_on_models(facts, self._notes, reference, self._calls)
        add_hints_on_options(facts, self.precisions, inputs, self.kept)
        add_hints_on_ties(facts, self.ties)
        add_hints_on_places(facts, recorded, self.partners, self._calls, self._unchecked_before)
        self._remark_on_partners()

    def precision_of(self, name: str, partner: str | None = None) -> Precision:
        partner = partner or self.recorded.named_like(name) or ""
        recognised = self._notes.precisions.get(partner)
        if recognised is None and (dtype := self._notes.weights.get(partner)):
            # If the reference has no finer weights, the port has lost nothing by its narrow ones.
            module = self._modules.get(self._calls.modules.get(name, name), self.reference)
            recognised = None if holds_weights(dtype, module) else dtype
        return self.precisions.of(name, recognised, self._notes.steps.get(partner, 0))

    def precision_to_judge(self, name: str, partner: str | None = None) -> Precision | None:
        """Under a criterion of the user's, only what the user has said of it."""
        if self.verdicts.by_modules:
            return self.precision_of(name, partner)
        given = self.precisions.given_for(name)
        return None if given is None or is_int8(given) else Precision(given)

    def _run_with(self, partner_of: Callable[[str, Any], str | None]) -> None:
        run(self.reference, self.inputs, Substitution(self.recorded, partner_of, self.kept))

    def _judge(self) -> None:
        self.partners: dict[str, str] = {}
        self.written: dict[str, Any] = {}  # the reference's buffers
        self._calls = ModelCalls()
        self._other_shapes: list[str] = []
        self._unchecked = 0  # outputs since the last one that had a partner
        self._unchecked_before: dict[str, int] = {}
        handle = Substitution(self.recorded, self._partner_of, self.kept, self._see)
        modes = keeping_written(self.reference, self.written), self.ties.following(self._calls)
        run(self.reference, self.inputs, handle, *modes, calls=self._calls)
        if not self._calls.modules:
            raise ValueError("no module of the reference has returned a tensor")
        if not self.partners and self._search:
            raise ValueError("nothing to compare: no recorded tensor resembles an output of the reference")
        self._probe_suspects()

    def _partner_of(self, name: str, output: Any) -> str | None:
        partner = self._search.partner_of(name, output) if self._search else self.recorded.named_like(name)
        # Each port hands its experts their tokens in its own order. The module around them shows if that is right.
        if partner is not None and self.ties.is_routing(self._calls.running) and not self._keywords.get("exact"):
            epsilon = epsilon_of_step(self.precision_of(name, partner))
            if has_rows_in_other_order(self.recorded.read(partner, output.shape), output, epsilon):
                return None
        return partner

    def _see(self, name: str, output: Any, partner: str | None) -> None:
        self.precisions.see(output.dtype)
        self._unchecked_before[name] = self._unchecked
        self._unchecked = self._unchecked + 1 if partner is None else 0
        if partner is None:
            self.verdicts.only_expected(name, output)
            return
        self.partners[name] = partner
        recorded = self.recorded.source(partner, output.shape)
        if recorded.shape != output.shape:
            self._other_shapes.append(name)
        elif is_argument(name) and output.is_floating_point() and output.isnan().any():
            # A buffer that the caller has filled with NaN keeps it where neither model writes.
            theirs = self.recorded.read(partner, output.shape)
            is_written = ~(theirs.isnan() & output.isnan())
            recorded, output = (each.where(is_written, each.new_zeros(())) for each in (theirs, output))
        is_namesake = self.recorded.renamed(partner) == self.recorded.renamed(name)
        self.verdicts.judge(name, recorded, output, self.precision_to_judge(name, partner), partner * is_namesake)

    def _probe_suspects(self) -> None:
        """One more run for each precision in which a module is a little over its limits, or a tie is in doubt."""
        suspects = self.verdicts.suspects()
        doubted = {module: self.precision_of(module) for module in self.ties.doubted_modules()}

        def kind_of(precision: Precision) -> float | None:
            return None if precision.is_quantised else precision.epsilon

        for kind, precision in {kind_of(each): each for each in (*suspects.values(), *doubted.values())}.items():
            chosen = {name: each for name, each in suspects.items() if kind_of(each) == kind}
            self._probe(precision, chosen, {module for module, each in doubted.items() if kind_of(each) == kind})
        for name in self.verdicts.suspects():  # the probe has not reached them
            self.verdicts.judge_again(name, None)

    def _probe(self, precision: Precision, suspects: dict[str, Precision], doubted: set[str]) -> None:
        calls = ModelCalls()
        probe: QuantisedOperands | RoundedOperands
        if precision.is_quantised:
            outputs = {*suspects, *self._fused.intersection(self._calls.modules)}
            probe = QuantisedOperands(self.reference, {self._calls.modules[name] for name in outputs} | doubted, calls)
        else:
            probe = RoundedOperands(precision, self.precisions.of_reference(), calls)

        def see(name: str, probed: Any, _partner: str | None) -> None:
            if name not in suspects or (truth := self.verdicts.truth_of(name)).shape != probed.shape:
                return
            verdict = self.verdicts.judge_again(name, probe.as_port(truth, probed, suspects[name]))
            if verdict.magnification:
                scores = probe.largest_scores.get(len(calls.modules) - 1, 0)
                self.verdicts.facts.hint_if_first(name, magnified(name, verdict.magnification, scores))

        handle = Substitution(self.recorded, lambda name, _output: self.partners.get(name), self.kept, see)
        run(self.reference, self.inputs, handle, probe.active(), self.ties.measuring(probe.scale, doubted), calls=calls)

    def _forbid_other_order(self) -> bool:
        """Whether the port gives the indices of a top-k in another order, and the reference's result depends on it."""
        if not self.ties.reordered_modules():
            return False
        as_port, own = (results_of(self.reference, self.inputs, self.ties.repeated(each)) for each in (False, True))
        most = _STEPS_OF_MODEL * epsilon_of_step(self.precisions.of_reference())
        self.ties.may_reorder = as_port.keys() == own.keys() and all(
            compare(as_port[name], result, max_rel_l2=most * result.is_floating_point(), equal_nan=True, diagnose=False)
            for name, result in own.items()
        )
        return not self.ties.may_reorder

    def _remark_on_partners(self) -> None:
        recorded, calls, leaves_out = self.recorded, self._calls, self.verdicts.leaves_out
        inner = [name for name in calls.modules if name not in calls.given_back and not leaves_out(name)]
        own = {*outputs_of_model(recorded.names, self.reference), *filter(is_argument, recorded.names)}
        # Where a name has no partner only because the calls differ, as an expert's do, its module still has one.
        of_port = {_module_of(recorded.renamed(name)) for name in set(recorded.names) - own if not leaves_out(name)}
        of_reference = {_module_of(recorded.renamed(name)) for name in inner}
        paired = {_module_of(recorded.renamed(name)) for pair in self.partners.items() for name in pair}
        has_other_names = bool(of_port - of_reference - paired and of_reference - of_port - paired) and not self._search
        add_notes_on_partners(self.verdicts.facts, [name in self.partners for name in inner], has_other_names)

    def _add_unpaired(self) -> None:
        recorded, calls = self.recorded, self._calls
        unchecked = self._search.returned_by_port() if self._search else recorded.others(self.partners)
        # A module that the port calls once for all experts, and the reference once for each, has no outputs in common.
        unpaired = [*unchecked, *(name for name in calls.modules if name not in self.partners)]
        called_again = {_module_of(recorded.renamed(name)) for name in unpaired if "#" in name}
        for name in self._other_shapes:
            if recorded.renamed(calls.modules[name]) in called_again and name not in calls.given_back:
                self.verdicts.only_expected(name)
                unchecked.append(self.partners.pop(name))

        returned = set(unchecked if self._search else recorded.graph_outputs or ())
        returned.update(outputs_of_model(recorded.names, self.reference))
        own_names = set(map(recorded.renamed, calls.modules))
        required = {}
        for name in unchecked:
            shown = f"{name} (recorded)" if recorded.renamed(name) in own_names else name
            self.verdicts.only_actual(shown, recorded.source(name))
            if (name in returned or is_argument(name)) and name not in self._notes.optional:
                required[shown] = "writes to" if is_argument(name) else "returns"
        for name in set(calls.given_back) - calls.optional:
            # Only `record` is known to look at the arguments.
            if not is_argument(name) or recorded.notes is not None:
                required[name] = "writes to" if is_argument(name) else "returns"
        # Unless the caller decides, an inner module may lack a partner, and what a model gives back may not.
        if "allow_missing" not in self._keywords:
            self.verdicts.facts.required |= required


def _module_of(output: str) -> str:
    """Without the number of the call."""
    return output.partition("#")[0]
