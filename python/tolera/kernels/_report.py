"""What `check_kernel` finds."""

from functools import cached_property
from typing import Any, Literal, TypeAlias

from tolera._report import Record, Report, _revived

Outcome: TypeAlias = Literal["right", "imprecise", "wrong", "refused", "skipped"]


class Trial(Record):
    """One run of the kernel. `vary=[trial.name]` repeats it."""

    name: str
    vary: str
    outcome: Outcome
    failing: list[str]
    faults: list[str]
    reason: str | None


class KernelReport(Report):
    """Its `tensors` are those of the first trial that fails, or else of the given inputs."""

    @cached_property
    def _kernel(self) -> Record:
        record: Record = _revived(self.to_dict()["kernel"])
        return record

    @property
    def outcome(self) -> Literal["right", "imprecise", "wrong"]:
        """The worst of the trials'."""
        outcome: Literal["right", "imprecise", "wrong"] = self._kernel.outcome
        return outcome

    @cached_property
    def trials(self) -> list[Trial]:
        """In the order in which they ran."""
        return [Trial(trial) for trial in self._kernel.trials]

    @property
    def when(self) -> str | None:
        """What the failing trials share."""
        when: str | None = self._kernel.when
        return when

    @property
    def smallest(self) -> Record | None:
        """The smallest input found on which the kernel is wrong: the trial's `name`, its `shapes` and the `call`."""
        smallest: Record | None = self._kernel.smallest
        return smallest

    @property
    def errors(self) -> list[Record]:
        """For each result on the given inputs: its `name`, `rel_l2`, `times_reference` and `times_rounding`."""
        errors: list[Record] = self._kernel.errors
        return errors

    def __reduce__(self) -> tuple[type[Report], tuple[Any]]:
        return KernelReport, (self._source,)
