"""How much error rounding explains in a module. src/compare/verdict/judge.cc has the limits that suit most modules.

Attention with large scores and a difference of large terms show far more. If a module is a little over its limits, a
probe measures how much: the reference runs again on the same inputs, with every operand rounded.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeAlias

from tolera import _core
from tolera._model_runs import Inputs, run
from tolera._report import Report, TensorReport
from tolera._substitution import Substitution

Widenings: TypeAlias = dict[str, list[float]]
"""By tensor, a factor for the limit of each of its gates."""

# A dtype counts as the model's if this share of its floating outputs have it, as half of them do under autocast.
_LEAST_SHARE = 0.25
# A right port has at most about the probe's error, since the probe rounds every operand. The rest is for chance.
_PORT_TO_PROBE = 2.5
# Beyond this, an error is a fault of the port even if rounding causes it.
_MOST_WIDENING = 16
# The probe must be this much coarser than the reference, to stand out from the reference's own rounding.
_PROBE_TO_REFERENCE = 4
# From f32 on, the order of a sum gives an operation the error of about so many roundings.
_ROUNDINGS_OF_WIDE_SUM = 8
_OPTIONS_OF_PROBE = ("noise", "computed_in", "rename", "mask", "allow_missing")


def precision_of(recorded_dtypes: Iterable[Any], outputs: Iterable[Any], computed_in: Any) -> Any:
    """The coarser dtype of the two models. An output that is widened at the end, as logits are, is no finer."""
    dtypes = [_dtype_of_model(recorded_dtypes), _dtype_of_model(output.dtype for output in outputs), computed_in]
    return max((dtype for dtype in dtypes if dtype is not None), key=_core.epsilon_of)


def _dtype_of_model(dtypes: Iterable[Any]) -> Any:
    counts = Counter(dtype for dtype in dtypes if dtype.is_floating_point or dtype.is_complex)
    common = [dtype for dtype, count in counts.items() if count >= _LEAST_SHARE * counts.total()]
    return max(common, key=_core.epsilon_of, default="f64")


def may_be_rounding(tensor: TensorReport) -> bool:
    if tensor.ok or tensor.noise is None or tensor.nonfinite_mismatches:
        return False
    return all(gate.value <= _MOST_WIDENING * gate.limit for gate in tensor.gates)


def probe_widenings(
    reference: Any, inputs: Inputs, replayed: Substitution, suspects: list[TensorReport], keywords: dict[str, Any]
) -> Widenings:
    """Of those suspects whose limits it widens."""
    as_port = _outputs_as_if_rounded(reference, inputs, replayed, keywords["computed_in"])
    options = {name: keywords[name] for name in _OPTIONS_OF_PROBE if name in keywords}
    sides = _core.Sides.in_memory(list(as_port.items()), list(replayed.outputs.items()), options | {"diagnose": False})
    probed = Report(_core.replay_report(sides, {}, {}, False, [], []))
    names = {suspect.name for suspect in suspects}
    widenings = {
        tensor.name: [min(max(1, _PORT_TO_PROBE * gate.value / gate.limit), _MOST_WIDENING) for gate in tensor.gates]
        for tensor in probed.tensors
        if tensor.name in names and tensor.noise is not None
    }
    return {name: factors for name, factors in widenings.items() if max(factors) > 1}


def _outputs_as_if_rounded(reference: Any, inputs: Inputs, replayed: Substitution, precision: Any) -> dict[str, Any]:
    import torch

    from tolera._rounding_probe import RoundedOperands

    epsilon = _core.epsilon_of(precision)
    own_epsilon = _core.epsilon_of(_dtype_of_model(output.dtype for output in replayed.outputs.values()))
    probe_epsilon = max(epsilon, _PROBE_TO_REFERENCE * own_epsilon)
    probe, probed = RoundedOperands(probe_epsilon), replayed.again()

    def substitute(name: str, output: Any) -> Any:
        with probe.paused():
            return probed(name, output)

    run(reference, inputs, substitute, probe.active())
    scale = epsilon / probe_epsilon * (_ROUNDINGS_OF_WIDE_SUM if epsilon <= _core.epsilon_of("f32") else 1)
    as_port = {}
    for name in replayed.partners:
        truth, rough = replayed.outputs[name], probed.outputs.pop(name, None)
        as_port[name] = truth
        if rough is not None and rough.shape == truth.shape and truth.is_floating_point():
            wide = torch.float64 if truth.dtype is torch.float64 else torch.float32
            as_port[name] = truth.to(wide).lerp(rough.to(wide), scale)
    return as_port
