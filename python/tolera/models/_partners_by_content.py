"""Hands the engine the tensors of a replay that no name pairs, so that it finds their partners by their values."""

from collections.abc import Mapping
from typing import Any

from tolera import _core
from tolera.models._recorded import Recorded, fitted
from tolera.models._replay_limits import precision_of


class PartnersByContent:
    def __init__(self, recorded: Recorded, plain_run: Mapping[str, Any], kept: Any, computed_in: Any) -> None:
        self._kept = kept
        taken_by_name = set(map(recorded.named_like, plain_run))
        forms = set(map(_form_of, plain_run.values()))
        dtypes = []
        candidates = {}
        for name in recorded.names:
            tensor = recorded.read(name)
            if _form_of(tensor) not in forms or not tensor.numel():
                continue
            dtypes.append(tensor.dtype)
            if name not in taken_by_name:
                candidates[name] = self._fingerprint_of(tensor)
        self._names = list(candidates)
        searching = [name for name in plain_run if recorded.named_like(name) is None]
        self._numbers = {name: number for number, name in enumerate(searching)}
        self._search = _core.ReplayPartners(
            list(candidates.values()),
            [self._fingerprint_of(plain_run[name]) for name in searching],
            _core.epsilon_of(precision_of(dtypes, plain_run.values(), computed_in)),
        )

    def partner_of(self, name: str, output: Any) -> str | None:
        if name not in self._numbers:
            return None
        partner = self._search.partner_of(self._numbers[name], self._fingerprint_of(output))
        return None if partner is None else self._names[partner]

    def _fingerprint_of(self, tensor: Any) -> _core.Fingerprint:
        values = tensor.detach().abs() if tensor.is_complex() else tensor.detach()
        if (kept := fitted(self._kept, tensor)) is not None:
            values = values.where(kept, values.new_zeros(()))
        return _core.Fingerprint(values.cpu())


def _form_of(tensor: Any) -> tuple[tuple[int, ...], bool]:
    return tuple(tensor.shape), tensor.is_floating_point() or tensor.is_complex()
