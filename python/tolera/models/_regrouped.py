"""Inner outputs that have one name on both sides and yet other contents, because the port divides its work otherwise.

They are not compared. A later output, which the two sides do share, then covers them.
"""

from collections.abc import Mapping
from typing import Any

from torch import nn

from tolera.models._recorded import Recorded

_IDLE = (nn.Identity, nn.modules.dropout._DropoutNd)
# The error with which a module fails.
_EPSILONS_OF_FAULT = 2
# Sorting must remove most of the error, and not just even out some noise.
_LEAST_GAIN_OF_SORT = 4


def outputs_of_fused_modules(recorded: Recorded, modules_of_reference: Mapping[str, Any]) -> set[str]:
    """Fusing a convolution with its norm and its activation leaves an nn.Identity in the place of those two.

    The first module of such a port returns what the last one of the reference does.
    """
    handed_on, renamed = recorded.notes.handed_on if recorded.notes else {}, recorded.renamed
    computing = {renamed(name) for name, module in modules_of_reference.items() if not isinstance(module, _IDLE)}
    return {
        each for name, others in handed_on.items() if renamed(name).partition("#")[0] in computing for each in others
    }


def has_rows_in_other_order(actual: Any, expected: Any, epsilon: float) -> bool:
    """Whether the two differ, but agree once each column is sorted."""
    if actual.shape != expected.shape or expected.dim() < 2 or not expected.is_floating_point() or actual.is_complex():
        return False
    actual, expected = (each.double().flatten(0, -2) for each in (actual, expected))
    most, error = _EPSILONS_OF_FAULT * epsilon * expected.norm(), (actual - expected).norm()
    if not error > most:
        return False
    return bool((actual.sort(0).values - expected.sort(0).values).norm() <= min(most, error / _LEAST_GAIN_OF_SORT))
