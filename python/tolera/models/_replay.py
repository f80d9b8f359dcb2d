"""Judges each module of a port on the port's own inputs, so that no error is handed on."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from tolera import _core
from tolera._compare import Options, _prepare_further, _Tolerance
from tolera._recording import PathLike
from tolera._report import Report
from tolera.inputs._trees import Leaves
from tolera.models._model_runs import Inputs, inputs_for, inputs_from, outputs_of, run, training_hints
from tolera.models._module_calls import outputs_of_model, require_model
from tolera.models._partners_by_content import PartnerOf, PartnersByContent, is_by_content
from tolera.models._recorded import Recorded, kept_positions
from tolera.models._replay_limits import may_be_rounding, precision_of, probe
from tolera.models._saved_state import restoring_random_state
from tolera.models._substitution import Substitution

_CRITERIA = ("rtol", "atol", "exact", "rounded", "noise", "max_ulp", "max_rel_l2", "max_mismatch", "baseline")


def replay(
    reference: Any,
    recording_or_path: Mapping[str, Any] | PathLike,
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    rtol: _Tolerance = None,
    atol: _Tolerance = None,
    equal_nan: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Runs `reference(*args, **kwargs)`, and replaces each module's output by the recorded one after comparing them.

    Each error is then that module's own, and `first_jump` is the first module that fails. Unless the options give a
    criterion, a module passes if rounding in the port's dtype explains its error.

    Args:
        reference: A model of PyTorch. It is left as it was.
        recording_or_path: What `record` or `record_onnx` made, or any mapping or file of tensors.
        args, kwargs: The inputs of the recorded run. The reference gets a copy, on its device and in its dtype.
        options: Those of `compare`.
    """
    require_model(reference, "reference")
    keywords = _checked({"rtol": rtol, "atol": atol, "equal_nan": equal_nan, **options})
    with restoring_random_state(reference):
        return _replay(reference, inputs_from(args, kwargs), Recorded(recording_or_path, keywords), keywords, [])


def compare_models(
    port: Any,
    reference: Any,
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    rtol: _Tolerance = None,
    atol: _Tolerance = None,
    equal_nan: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Records one call of `port`, and replays it on `reference`. They may differ in device and dtype.

    Both models, the inputs and the random generators are left as they were.
    """
    require_model(port, "port")
    require_model(reference, "reference")
    keywords = _checked({"rtol": rtol, "atol": atol, "equal_nan": equal_nan, **options})
    # The reference gets them as the port's dtype has rounded them.
    inputs = inputs_for(port, inputs_from(args, kwargs))
    with restoring_random_state(port, reference):
        recorded = Recorded(outputs_of(port, inputs), keywords)
        return _replay(reference, inputs, recorded, keywords, training_hints(port, "port"))


def _checked(keywords: dict[str, Any]) -> dict[str, Any]:
    """As the extension takes them. A faulty option is refused before any model runs."""
    for name in ("map", "save_map", "any_layout"):
        if keywords.get(name):
            raise ValueError(f"replay does not take {name}; to pair other names, give rename or pair='content'")
    _prepare_further(keywords, None)
    _core.needs_whole_tensors(keywords if _has_criterion(keywords) else {**keywords, "noise": True})
    return keywords


def _has_criterion(keywords: dict[str, Any]) -> bool:
    """A tolerance by glob is for some tensors only."""
    values = map(keywords.get, _CRITERIA)
    return any(value is not None and value is not False and not isinstance(value, Mapping) for value in values)


def _replay(
    reference: Any, inputs: Inputs, recorded: Recorded, keywords: dict[str, Any], hints_on_failure: list[str]
) -> Report:
    kept = kept_positions(keywords)
    # Unless the caller decides, an inner module may lack a partner, and what a model returns may not.
    needs_partners = "allow_missing" not in keywords
    keywords.setdefault("allow_missing", True)
    search = None
    if is_by_content(recorded, keywords):

        def run_with(partner_of: PartnerOf) -> None:
            run(reference, inputs, Substitution(recorded, partner_of, kept))

        search = PartnersByContent(recorded, reference, run_with, kept, keywords.get("computed_in"))
    keywords.pop("pair", None)

    replayed = Substitution(recorded, search.partner_of if search else lambda name, _: recorded.named_like(name), kept)
    run(reference, inputs, replayed)
    if not replayed.outputs:
        raise ValueError("no module of the reference has returned a tensor")
    if not replayed.partners and search:
        raise ValueError("nothing to compare: no recorded tensor is like an output of the reference")

    is_default = not _has_criterion(keywords)
    if is_default:
        precision = precision_of(replayed.dtypes, replayed.outputs.values(), keywords.get("computed_in"))
        keywords |= {"noise": True, "computed_in": precision}
    returned = outputs_of_model(replayed.outputs, reference)
    returned_by_port = recorded.graph_outputs or outputs_of_model(recorded.names, reference)
    actual = recorded.side()
    if search:
        returned_by_port = search.returned_by_port()
        actual = _under_names_of_modules(recorded, replayed) + [
            (name, recorded.read(name)) for name in returned_by_port
        ]
    sides = _core.Sides.in_memory(actual, list(replayed.outputs.items()), keywords)

    def judged(probed: Leaves) -> Report:
        hints = hints_on_failure + training_hints(reference, "reference")
        facts = replayed.partners, recorded.is_incomplete, returned + returned_by_port if needs_partners else [], hints
        return Report(_core.replay_report(sides, probed if is_default else None, *facts))

    report = judged([])
    if is_default and any(map(may_be_rounding, report.tensors)):
        return judged(probe(reference, inputs, replayed, keywords["computed_in"]))
    return report


def _under_names_of_modules(recorded: Recorded, replayed: Substitution) -> Leaves:
    """Without the other recorded tensors: a graph has many nodes for each module."""
    tensors = {partner: recorded.read(partner) for partner in set(replayed.partners.values())}
    return [(name, tensors[partner]) for name, partner in replayed.partners.items()]
