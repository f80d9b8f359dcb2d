"""Finds the recorded tensor that stands for a module's output by its values, while the replay runs.

Each module then has the port's inputs, so its partner is close even far behind a fault. The risk is a module that the
port has fused away, and that finds something similar. A plain run of the reference beforehand tells these cases apart.
"""

import statistics
import sys
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tolera import _core
from tolera._recorded import Recorded, fitted
from tolera._replay_limits import precision_of

_SAMPLES = 1024
# So much nearer in the plain run, another module's output is what a recorded tensor really stands for.
_NEARER_RIVAL = 4
# How far the plain run is off after a module is the median distance of so many further outputs.
_LATER_OUTPUTS = 8
# A fault may shrink this much on its way through residual sums.
_MOST_DILUTION = 100
# In epsilons: what rounding piles up to in a plain run, below f32 and from f32 on.
_DRIFT_OF_NARROW, _DRIFT_OF_WIDE = 4, 128
_NARROW_EPSILON = 2.0**-10
# This near, a tensor is a partner even if nothing later shows its error.
_NEAR_TO_DRIFT, _LEAST_NEAR = 4, 1e-3
# From this distance on, values cannot tell which tensor is the faulty partner.
_UNRELATED = 0.7

_Form = tuple[tuple[int, ...], bool]  # the shape, and whether it is inexact
_Distances = NDArray[np.float64]


class PartnersByContent:
    def __init__(self, recorded: Recorded, plain_run: Mapping[str, Any], kept: Any, computed_in: Any) -> None:
        self._kept = kept
        self._names: dict[_Form, list[str]] = defaultdict(list)
        samples = defaultdict(list)
        taken_by_name = set(map(recorded.named_like, plain_run))
        forms = set(map(_form_of, plain_run.values()))
        dtypes = []
        self._last = recorded.names[-1]
        self._turns = {name: turn for turn, name in enumerate(recorded.names)}
        self._latest_turn = -1  # of the partners so far
        for name in recorded.names:
            tensor = recorded.read(name)
            if _form_of(tensor) not in forms or not tensor.numel():
                continue
            dtypes.append(tensor.dtype)
            if name not in taken_by_name:
                self._names[_form_of(tensor)].append(name)
                samples[_form_of(tensor)].append(self._sample_of(tensor))
        self._samples = {form: np.stack(rows) for form, rows in samples.items()}

        searching = {name: tensor for name, tensor in plain_run.items() if recorded.named_like(name) is None}
        self._plain = {name: self._distances_to(tensor) for name, tensor in searching.items()}
        self._nearest_plain = {form: np.full(len(names), np.inf) for form, names in self._names.items()}
        for name, tensor in searching.items():
            if (nearest := self._nearest_plain.get(_form_of(tensor))) is not None:
                np.minimum(nearest, self._plain[name], out=nearest)
        precision = precision_of(dtypes, plain_run.values(), computed_in)
        self._limits = self._limits_of(searching, _core.epsilon_of(precision))

    def partner_of(self, name: str, output: Any) -> str | None:
        distances = self._distances_to(output)
        if not distances.size or name not in self._plain or distances.shape != self._plain[name].shape:
            return None
        distances[self._is_taken(name, _form_of(output))] = np.inf
        # Of equals the last, since a change in a few places may have escaped the sample.
        best = distances.size - 1 - int(np.argmin(distances[::-1]))
        if distances[best] > (self._limits[name] if _form_of(output)[1] else 0):
            return None
        names = self._names[_form_of(output)]
        partner = names[best]
        if distances[best] > _UNRELATED:
            free = (each for each, distance in zip(names, distances, strict=True) if distance < np.inf)
            partner = next((each for each in free if self._turns[each] > self._latest_turn), partner)
        self._latest_turn = max(self._latest_turn, self._turns[partner])
        return partner

    def caveats(self, partners: Mapping[str, str]) -> list[str]:
        """A graph has nodes inside each module, but what follows the last module is checked by nothing."""
        if self._last in partners.values():
            return []
        return [f"the last recorded tensor, '{self._last}', is like no output of the reference, and was not checked"]

    def _is_taken(self, name: str, form: _Form) -> NDArray[np.bool_]:
        is_taken: NDArray[np.bool_] = _NEARER_RIVAL * self._nearest_plain[form] < self._plain[name]
        return is_taken

    def _limits_of(self, outputs: Mapping[str, Any], epsilon: float) -> dict[str, float]:
        """A distant tensor is a faulty partner only if the plain run is off from there on."""
        drift = epsilon * (_DRIFT_OF_NARROW if epsilon >= _NARROW_EPSILON else _DRIFT_OF_WIDE)
        near = max(_NEAR_TO_DRIFT * drift, _LEAST_NEAR)
        limits = {}
        later: list[float] = []
        for name in reversed(list(outputs)):
            if self._plain[name].size and _form_of(outputs[name])[1]:
                free = self._plain[name][~self._is_taken(name, _form_of(outputs[name]))]
                # An output that is only handed on counts once.
                if free.size and free.min() not in later[-_LATER_OUTPUTS:]:
                    later.append(float(free.min()))
            off = statistics.median_low(later[-_LATER_OUTPUTS:]) if later else 0
            limits[name] = max(near, _MOST_DILUTION * off) if off > drift else near
        return limits

    def _distances_to(self, tensor: Any) -> _Distances:
        """From 0 for equal values to 2, for each recorded tensor of its form."""
        candidates = self._samples.get(_form_of(tensor))
        if candidates is None:
            return np.empty(0)
        own = self._sample_of(tensor)
        sizes = np.maximum(np.linalg.norm(candidates, axis=1), np.linalg.norm(own))
        distances: _Distances = np.linalg.norm(candidates - own, axis=1) / np.maximum(sizes, sys.float_info.min)
        return distances

    def _sample_of(self, tensor: Any) -> NDArray[np.float64]:
        """The same positions for every tensor of a shape, with 0 for what is masked or not finite."""
        places = np.random.default_rng(0).integers(tensor.numel(), size=_SAMPLES)
        index = np.unravel_index(places, tensor.shape) if tensor.dim() else (None,)
        values = (tensor[index].abs() if tensor.is_complex() else tensor[index]).detach().cpu().double()
        if (kept := fitted(self._kept, tensor)) is not None:
            values = values.where(kept[index].cpu(), 0)
        sample: NDArray[np.float64] = values.nan_to_num(0, 0, 0).numpy()
        return sample


def _form_of(tensor: Any) -> _Form:
    return tuple(tensor.shape), tensor.is_floating_point() or tensor.is_complex()
