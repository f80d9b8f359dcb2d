"""The replay of a backward pass: each module of the reference gets the gradients that the port's module got."""

import re
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import torch

from tolera.models._compiled import is_compiled
from tolera.models._forward import ForwardReplay
from tolera.models._gradient_probe import GRIDS, GradientProbe
from tolera.models._gradient_runs import PortRun, ReferenceRun, Task, differentiate
from tolera.models._gradient_taps import Call, Point
from tolera.models._held_tensors import tensors_in
from tolera.models._model_inputs import Inputs
from tolera.models._model_runs import Mode
from tolera.models._module_calls import outputs_of_model
from tolera.models._near_ties import NearTies
from tolera.models._operations import keeping_choices
from tolera.models._parameter_pairs import ParameterPairs, Place
from tolera.models._recorded import fitted
from tolera.models._replay_limits import Precision
from tolera.models._rounding_probe import epsilon_of_step

# A gradient from a cache would be added to attention's own, and hide its errors.
_CACHE = re.compile(r"[.:](cache|past_key_values)\.")
# In f16 the first is far from overflow, and the second keeps a mean over many values from underflow, as loss scaling
# does. It is not 1, so that a backward function cannot ignore it.
_SIZE_OF_UPSTREAM = 1 / 16
_UPSTREAM_OF_SCALAR = 96.0
# If they overflow all the same, the fault is not the port's.
_SCALES = (1, 2**-4, 2**-8)

_NOTHING_TO_CHECK = "backward=True has no gradient to check: no result depends on a parameter that requires one"
_AS_DEPLOYED = ", as deployed"
_HINT_AS_DEPLOYED = "the port is right while it runs uncompiled, but its compiled graph gives another gradient"


class _Row(NamedTuple):
    module: str
    actual: Any  # None if the port has no gradient there
    expected: Any
    hint: str = ""
    is_gradient: bool = True

    def is_zero(self) -> bool:
        return not any(side is not None and side.any() for side in (self.actual, self.expected))


def check_backward(port: Any, given: Inputs, inputs: Inputs, forward: ForwardReplay) -> None:
    """`given` are the caller's arguments, and `inputs` the same as the port needs them."""
    forward.verdicts.end_forward()
    parameters, varied = ParameterPairs(port, forward), _varied_inputs(given)
    passed: dict[str, bool] = {}
    for as_deployed in (False, True) if is_compiled(port) else (False,):
        for upstream in _upstream_gradients(forward):
            for scale in _SCALES:
                own = {name: scale * gradient for name, gradient in upstream.items()}
                theirs = {forward.partners[name]: gradient for name, gradient in own.items()}
                tasks = (
                    Task(port, inputs, varied, parameters.trained_in_port(), theirs),
                    Task(forward.reference, forward.inputs, varied, parameters.trained_in_reference(), own),
                )
                replay = _BackwardReplay(*tasks, forward, parameters, as_deployed)
                if not replay.has_overflowed():
                    break
            replay.judge(passed)
    if not passed:
        raise ValueError(_NOTHING_TO_CHECK)
    _add_unchecked(parameters, forward)


def _varied_inputs(given: Inputs) -> list[tuple[str, ...]]:
    """Those that require a gradient, or else the first. A later one may be a mask, which a kernel gives none."""
    tensors = tensors_in(given)
    first = [keys for keys, tensor in tensors[:1] if tensor.is_floating_point() or tensor.is_complex()]
    return [keys for keys, tensor in tensors if tensor.requires_grad] or first


def _upstream_gradients(forward: ForwardReplay) -> list[dict[str, Any]]:
    """For each backward pass. Scalars have their own, as the gradient of a loss would vanish beside that of logits."""
    scalars, others = {}, {}
    for name in outputs_of_model(forward.partners, forward.reference):
        result = forward.recorded.source(forward.partners[name])
        if result.is_integral or _CACHE.search(name):
            continue
        if all(size == 1 for size in result.shape):
            scalars[name] = torch.full(result.shape, _UPSTREAM_OF_SCALAR, device="cpu")
            continue
        generator = torch.Generator().manual_seed(zlib.crc32(name.encode(errors="replace")))
        random = _SIZE_OF_UPSTREAM * torch.randn(result.shape, generator=generator, device="cpu")
        exact = random.half().bfloat16().float()  # both models are to get the same
        others[name] = exact if (kept := fitted(forward.kept, exact)) is None else exact * kept
    return [each for each in (others, scalars) if each]


class _BackwardReplay:
    """The port runs when it is made."""

    def __init__(
        self, port: Task, reference: Task, forward: ForwardReplay, parameters: ParameterPairs, as_deployed: bool
    ) -> None:
        self._reference, self._forward, self._parameters = reference, forward, parameters
        self._as_deployed = as_deployed
        self._port = PortRun(port.model, forward)
        self._choices: list[Any] = []
        self._of_parameters = differentiate(port, self._port, keeping_choices(self._choices), as_deployed=as_deployed)

    def has_overflowed(self) -> bool:
        points = (point for call in self._port.all_calls() for point in (*call.inputs.values(), *call.outputs.values()))
        gradients = [*self._of_parameters.values(), *(point.gradient for point in points if point.gradient is not None)]
        return any(each.dtype is torch.float16 and not each.isfinite().all() for each in gradients)

    def judge(self, passed: dict[str, bool]) -> None:
        """`passed` has the verdicts of all passes so far. A failure stays."""
        forward, verdicts = self._forward, self._forward.verdicts
        rows = {name: row for name, row in self._rows().items() if passed.get(name, True) and not row.is_zero()}
        suspects: dict[Precision, list[str]] = {}

        def judge(name: str, probe: Any = None) -> bool:
            module, actual, expected, _, is_gradient = rows[name]
            actual = torch.zeros_like(expected) if actual is None else actual
            precision = forward.precision_to_judge(module)
            passed[name] = verdicts.judge_backward(
                name, (actual, expected), precision and Precision(precision.dtype), probe, is_gradient
            )
            return passed[name]

        for name, row in rows.items():
            if not judge(name) and verdicts.by_modules:
                suspects.setdefault(Precision(forward.precision_of(row.module).dtype), []).append(name)
        for precision, names in suspects.items():
            worst = {name: rows[name].expected for name in names if not rows[name].expected.is_complex()}
            for grid in GRIDS:
                probe = GradientProbe(precision, forward.precisions.of_reference(), grid)
                for name, row in self._rows(probe.active()).items() if worst else ():
                    if name in worst and row.expected.shape == (truth := rows[name].expected).shape:
                        probed = probe.as_port(truth, row.expected)
                        worst[name] = probed.where((probed - truth).abs() > (worst[name] - truth).abs(), worst[name])
                        if judge(name, worst[name]):
                            del worst[name]
        for name, row in rows.items():
            if not passed[name]:
                for hint in filter(None, (_hint_on_absence(row), row.hint)):
                    verdicts.facts.hint_if_first(name, hint)
        for name in self._port.not_repeated[:1]:
            hint = (
                f"gradient checkpointing runs the port's {name} again with another result, as unsaved random state does"
            )
            if hint not in verdicts.facts.hints_on_failure:
                verdicts.facts.hints_on_failure.append(hint)

    def _rows(self, *modes: Mode) -> dict[str, _Row]:
        """One run of the reference: outputs that gradients have changed, and then gradients from the end."""
        forward = self._forward
        run = ReferenceRun(forward, self._port)
        ties = NearTies(self._choices, [], lambda module: epsilon_of_step(forward.precision_of(module)))
        gradients = differentiate(self._reference, run, *modes, ties.following(run.calls))
        calls = run.all_calls()
        rows = list(_changed_outputs(sorted(calls, key=lambda call: call.end)))
        timed = [*self._parameter_rows(run, gradients), *(row for call in calls for row in _rows_of(call))]
        rows += [(what, row) for _, what, row in sorted(timed, key=lambda each: each[0])[::-1]]
        named = {}
        for what, row in rows:
            if row.actual is not None or row.expected is not None:
                row = row._replace(expected=torch.zeros_like(row.actual)) if row.expected is None else row
                row = row._replace(hint=_HINT_AS_DEPLOYED) if self._as_deployed else row
                named[f"{row.module} ({what}{_AS_DEPLOYED * self._as_deployed})"] = row
        return named

    def _parameter_rows(self, run: ReferenceRun, gradients: dict[Place, Any]) -> Iterator[tuple[int, str, _Row]]:
        for place, pair in self._parameters.partners.items():
            # A module may use the parameters of a child that it never calls.
            user = place.module
            while user and not run.by_module.get(user):
                user = user.rpartition(".")[0]
            sharers = [".".join(each) for parameter in pair for each in self._parameters.places_of(parameter)[1:]]
            hint = f"this parameter is also {sharers[0]} in a model, and its gradient is the sum" if sharers else ""
            row = _Row(place.module, self._of_parameters.get(place), gradients.get(place), hint)
            yield run.by_module[user][0].start if user else 0, f"gradient of {place.name}", row


def _changed_outputs(calls: list[Call]) -> Iterator[tuple[str, _Row]]:
    hint = "the port's forward pass is right under no_grad, but computes something else when gradients are enabled"
    for call in calls:
        for name, point in call.outputs.items():
            if point.values is not None and point.partner is not None:
                yield "with gradients enabled", _Row(name, point.partner.values, point.values, hint, False)


def _rows_of(call: Call) -> Iterator[tuple[int, str, _Row]]:
    """Each with its time in the forward pass, and what it is."""

    def row_of(module: str, point: Point, hint: str = "") -> _Row:
        return _Row(module, point.partner and point.partner.gradient, point.gradient, hint)

    for key, point in call.inputs.items():
        if point.is_compared:
            yield call.start, "gradient of input" + f" {key}" * (len(call.inputs) > 1), row_of(call.name, point)
    for name, point in call.outputs.items():
        if point.is_compared and (caller := call.caller) is not None:
            # The other modules that use it have their own taps, so only the caller's own code can be at fault.
            hint = (
                f"the gradient goes wrong in the code of {caller.name} that uses the output of {name}, such as "
                "attention, a product or a loss, and not in the modules that it calls"
            )
            what = f"gradient of {name.removeprefix(f'{caller.module}.')}'s output"
            yield call.end, what, row_of(caller.name, point, hint)


def _hint_on_absence(row: _Row) -> str:
    if row.actual is None or not row.actual.any():
        return "no gradient arrives here in the port: look for a detach, a no_grad, or a backward that returns None"
    return "" if row.expected.any() else "no gradient arrives here in the reference: does the port lack a detach?"


def _add_unchecked(parameters: ParameterPairs, forward: ForwardReplay) -> None:
    verdicts = forward.verdicts
    for places, reason in (
        (parameters.frozen, "requires a gradient in the reference but not in the port"),
        (parameters.only_in_port, "of the port has no partner in the reference"),
        (parameters.only_in_reference, "of the reference has no partner in the port"),
    ):
        names = [".".join(each) for each in places if not verdicts.leaves_out(f"{each[0]} (gradient of {each[1]})")]
        if names:
            more = f"; nor were those of {len(names) - 1} more" if names[1:] else ""
            text = f"the parameter {names[0]!r} {reason}, so its gradient was not checked{more}"
            verdicts.facts.caveats.append(("unchecked_gradient", text))
