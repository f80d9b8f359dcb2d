"""Holds the port as it is deployed to the run that was recorded, in which hooks have switched off its fused paths."""

from collections.abc import Callable
from typing import Any

from tolera import _core
from tolera.models._buffers import buffers_of, keeping_written
from tolera.models._forward import ForwardReplay
from tolera.models._held_tensors import is_tensor
from tolera.models._model_inputs import Inputs
from tolera.models._model_runs import Mode, deployed_results_of, results_of
from tolera.models._module_calls import ModelCalls, is_argument, outputs_of_model
from tolera.models._near_ties import NearTies
from tolera.models._operations import keeping_choices
from tolera.models._recorded import may_be_indices
from tolera.models._replay_limits import Precision
from tolera.models._rounding_probe import RoundedOperands, epsilon_of_step

_SUFFIX = " (as deployed)"
_HINT = (
    "every module is right while it is recorded, but the port gives another result when it runs as it is deployed, "
    "with no hooks: a fused path or a compiled graph computes something else"
)


def check_deployed(port: Any, inputs: Inputs, written: dict[str, Any], replay: ForwardReplay) -> None:
    """Only results that are not identical get a verdict. `written` are the buffers that the recorded run changed."""
    recorded, verdicts = replay.recorded, replay.verdicts
    # A fused path may count otherwise.
    written = {name: own for name, own in written.items() if is_tensor(own)}
    names = [*outputs_of_model(recorded.names, port), *filter(is_argument, recorded.names)]
    watched = {name: recorded.read(name) for name in names} | written

    def given_back(run: Callable[..., dict[str, Any]], *modes: Mode, **options: Any) -> dict[str, Any]:
        buffers: dict[str, Any] = {}
        results = run(port, inputs, keeping_written(port, buffers), *modes, **options)
        after = {name: own for name, own in (buffers_of(port) | buffers).items() if is_tensor(own)}
        return results | {name: after.get(name, own).cpu() for name, own in written.items()}

    deployed = given_back(deployed_results_of)
    optional = recorded.notes.optional if recorded.notes else []
    differing = [
        name
        for name in watched | deployed
        if not verdicts.leaves_out(name)
        and not (_is_same(deployed[name], watched[name]) if name in deployed and name in watched else name in optional)
    ]
    if not differing:
        return

    # The two runs round differently all the way, so the probe goes from end to end too.
    precision = Precision(replay.precision_of(names[0] if names else "").dtype)
    probe = RoundedOperands(precision, precision)
    choices: list[Any] = []
    if recorded.notes and recorded.notes.choices:
        deployed = given_back(deployed_results_of, keeping_choices(choices))
    ties = NearTies(choices, list(filter(may_be_indices, deployed.values())), lambda _: epsilon_of_step(precision))
    ties.may_reorder = False

    def following() -> dict[str, Any]:
        calls = ModelCalls()
        return given_back(results_of, ties.following(calls), calls=calls)

    def probed() -> dict[str, Any]:
        return given_back(results_of, probe.active(), ties.measuring(probe.scale, ties.doubted_modules()))

    if recorded.notes and recorded.notes.choices:
        watched = following()
        if ties.doubted_modules() and probed() and ties.take_back_doubted():
            watched = following()
    for name in differing:
        _add(name, deployed.get(name), watched.get(name), replay.precision_to_judge(name) and precision, replay)
    if suspects := verdicts.suspects():
        rough = probed()
        for name in suspects:
            truth, own = verdicts.truth_of(name), rough.get(name.removesuffix(_SUFFIX))
            verdicts.judge_again(name, None if own is None or own.shape != truth.shape else probe.as_port(truth, own))


def _add(name: str, deployed: Any, watched: Any, precision: Precision | None, replay: ForwardReplay) -> None:
    verdicts, shown = replay.verdicts, name + _SUFFIX
    verdicts.facts.hint_if_first(shown, _HINT)
    if deployed is not None and watched is not None:
        verdicts.judge(shown, deployed, watched, precision)
        return
    verdicts.facts.required[shown] = "gives back"
    verdicts.facts.hints_on_failure.append(f"the port gives back {name!r} only with hooks, or only without them")
    if deployed is None:
        verdicts.only_expected(shown, watched)
    else:
        verdicts.only_actual(shown, deployed)


def _is_same(first: Any, second: Any) -> bool:
    return first.shape == second.shape and _core.all_close(first, second, 0, 0, True)
