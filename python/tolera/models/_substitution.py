"""One run of the reference, in which each module's output is kept and then replaced by the recorded one."""

import sys
from collections.abc import Callable
from typing import Any

from tolera.models._module_calls import snapshot
from tolera.models._recorded import Recorded, fitted


class Substitution:
    def __init__(self, recorded: Recorded, partner_of: Callable[[str, Any], str | None], kept: Any) -> None:
        self.outputs: dict[str, Any] = {}
        self.partners: dict[str, str] = {}
        self.dtypes: list[Any] = []  # of the partners
        self._recorded = recorded
        self._partner_of = partner_of
        self._kept = kept

    def again(self) -> "Substitution":
        """For another run, with the same partners."""
        return Substitution(self._recorded, lambda name, _output: self.partners.get(name), self._kept)

    def __call__(self, name: str, output: Any) -> Any:
        own = self.outputs[name] = snapshot(output)
        partner = self._partner_of(name, own)
        if partner is None:
            return output
        self.partners[name] = partner
        theirs = self._recorded.read(partner).detach().cpu()
        self.dtypes.append(theirs.dtype)
        if theirs.shape != own.shape or theirs.is_complex() != own.is_complex():
            return output
        theirs = theirs.to(own.dtype)
        # What a port leaves in its padding, NaN included, must not reach the other positions.
        if (kept := fitted(self._kept, own)) is not None:
            theirs = theirs.where(kept, own)
        return output if theirs.equal(own) else _in_form_of(output, theirs)


def _in_form_of(output: Any, values: Any) -> Any:
    """A new tensor, since the output may be a view of a weight, and the model may go on to write to it."""
    torch = sys.modules["torch"]
    if output.is_nested:
        parts = [part[tuple(map(slice, own.shape))] for part, own in zip(values, output.unbind(), strict=True)]
        return torch.nested.nested_tensor(parts, device=output.device, layout=output.layout)
    if output.is_quantized or output.layout is not torch.strided:
        return output
    return torch.empty_like(output).copy_(values)
