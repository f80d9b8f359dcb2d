"""The reference's two runs: as given, which is the baseline, and in f64, which is the truth."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import torch

from tolera.kernels._inputs import Inputs
from tolera.kernels._operations import Operations
from tolera.kernels._runs import Run, Runner
from tolera.kernels._trees import is_real, short_name


@dataclass
class Expected:
    baseline: Run
    truth: dict[str, Any]

    @property
    def has_finite_values(self) -> bool:
        """Or none at all, as is right for empty inputs."""
        tensors = sorted((each for each in self.truth.values() if each.numel()), key=torch.numel)
        return not tensors or any(not is_real(each) or each.isfinite().any() for each in tensors)


class Reference:
    def __init__(self, function: Any, seed: int) -> None:
        self._runner = Runner(function, "reference", seed)
        # The results for which the kernel has no gradient.
        self.no_gradient: set[str] = set()
        # Its first run in f64.
        self.first: Operations | None = None

    def baseline(self, inputs: Inputs, mode: Operations | None = None) -> Run:
        return self._runner.run(inputs, no_gradient=self.no_gradient, mode=mode)

    def truth(self, inputs: Inputs, baseline: Run, mode: Operations | None = None) -> dict[str, Any]:
        # Watching each operation costs more than a small one does.
        if mode is None and (self.first is None or self.first.has_widened):
            mode = Operations(widens=True)
        self.first = self.first or mode
        default = torch.get_default_dtype()
        torch.set_default_dtype(torch.float64)
        try:
            truth = self._runner.run(replace(inputs, precision=torch.float64), baseline, mode=mode).results
        finally:
            torch.set_default_dtype(default)
        _require_true(truth, baseline.results)
        return truth

    def expected(self, inputs: Inputs, choices: Mapping[int, Any] | None = None) -> Expected:
        """The baseline runs first, so that whatever the reference caches is in its usual dtype."""
        baseline = self.baseline(inputs, Operations(False, choices) if choices else None)
        return Expected(baseline, self.truth(inputs, baseline, Operations(True, choices) if choices else None))


def _require_true(truth: Mapping[str, Any], baseline: Mapping[str, Any]) -> None:
    for name in baseline:
        if name not in truth:
            raise ValueError(f"with f64 inputs it gives no {name}")
        if is_real(truth[name]) and truth[name].dtype.to_real() is not torch.float64:
            raise ValueError(f"with f64 inputs, {name} is still {short_name(truth[name].dtype)}")
