"""One replay and what it should say."""

import math
from typing import NamedTuple

import tolera

MOST_LINES = 80


class Case(NamedTuple):
    name: str
    faulty_module: str | None
    report: tolera.Report

    def misjudgements(self) -> list[str]:
        faults = []
        # Only eager attention returns its weights, so these rightly have no partner.
        caveats = [caveat for caveat in self.report.caveats if not str(caveat.tensor).endswith("attn.1")]
        if self.faulty_module is None and (not self.report.ok or caveats):
            faults.append(f"it fails, or has a caveat: {self.report.first_jump or caveats}")
        if self.faulty_module not in (None, self.report.first_jump):
            faults.append(f"the bug at {self.faulty_module} is blamed on {self.report.first_jump}")
        if (lines := len(str(self.report).splitlines())) > MOST_LINES:
            faults.append(f"the report has {lines} lines")
        return faults

    def share_of_limit(self) -> float:
        """Of the module that is faulty, or else of the one that comes nearest to failing."""
        tensors = [tensor for tensor in self.report.tensors if self.faulty_module in (None, tensor.name)]
        shares = [gate.value / gate.limit for tensor in tensors for gate in tensor.gates]
        # Indices have no limit but to be equal.
        return max(shares, default=0 if self.report.ok else math.inf)
