"""How much error rounding explains in a module. `ReplayBudget` in src/compare/budget suits most modules by itself.

Attention with large scores and a difference of large terms show far more. If a module is a little over its limits, a
probe measures how much: the reference runs again on the same inputs, with every operand rounded.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from tolera import _core
from tolera._report import TensorReport
from tolera.inputs._trees import Leaves
from tolera.models._model_runs import Inputs, run
from tolera.models._substitution import Substitution

# A dtype counts as the model's if this share of its floating outputs have it, as half of them do under autocast.
_LEAST_SHARE = 0.25
# A module that is further over its limit as a whole is wrong whatever a probe finds, which spares that run.
_MOST_MAGNIFICATION = 16
# The probe must be this much coarser than the reference, to stand out from the reference's own rounding.
_PROBE_TO_REFERENCE = 4
# From f32 on, the order of a sum gives an operation the error of about so many roundings.
_ROUNDINGS_OF_WIDE_SUM = 8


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
    return all(gate.value <= _MOST_MAGNIFICATION * gate.limit for gate in tensor.gates if gate.figure == "whole")


def probe(reference: Any, inputs: Inputs, replayed: Substitution, precision: Any) -> Leaves:
    """The outputs of the reference, with the errors that operands of this precision give them."""
    import torch

    from tolera.models._rounding_probe import RoundedOperands

    epsilon = _core.epsilon_of(precision)
    own_epsilon = _core.epsilon_of(_dtype_of_model(output.dtype for output in replayed.outputs.values()))
    probe_epsilon = max(epsilon, _PROBE_TO_REFERENCE * own_epsilon)
    # Only f16 underflows at the sizes that weights have.
    smallest_step = torch.finfo(torch.float16).tiny * probe_epsilon if epsilon == _core.epsilon_of("f16") else 0
    rounding, probed = RoundedOperands(probe_epsilon, smallest_step), replayed.again()

    def substitute(name: str, output: Any) -> Any:
        with rounding.paused():
            return probed(name, output)

    run(reference, inputs, substitute, rounding.active())
    scale = epsilon / probe_epsilon * (_ROUNDINGS_OF_WIDE_SUM if epsilon <= _core.epsilon_of("f32") else 1)
    as_port = {}
    for name in replayed.partners:
        truth, rough = replayed.outputs[name], probed.outputs.pop(name, None)
        as_port[name] = truth
        if rough is not None and rough.shape == truth.shape and truth.is_floating_point():
            wide = torch.float64 if truth.dtype is torch.float64 else torch.float32
            as_port[name] = truth.to(wide).lerp(rough.to(wide), scale)
    return list(as_port.items())
