"""The global random state of PyTorch, NumPy and Python."""

import pickle
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch


class RandomState:
    """As it was when this was made, also on the given devices."""

    def __init__(self, devices: Iterable[Any]) -> None:
        self._devices = sorted({device for device in devices if device.type != "cpu"}, key=str)
        self._torch = [torch.get_rng_state(), *(_module_of(each).get_rng_state(each) for each in self._devices)]
        self._others = np.random.get_state(), random.getstate()

    def has_advanced(self) -> bool:
        now = RandomState(self._devices)
        is_same = all(map(torch.equal, self._torch, now._torch))
        return not is_same or pickle.dumps(self._others) != pickle.dumps(now._others)

    @contextmanager
    def restored(self) -> Iterator[None]:
        try:
            yield
        finally:
            torch.set_rng_state(self._torch[0])
            for device, state in zip(self._devices, self._torch[1:], strict=True):
                _module_of(device).set_rng_state(state, device)
            np.random.set_state(self._others[0])
            random.setstate(self._others[1])


def _module_of(device: Any) -> Any:
    return getattr(torch, device.type)
