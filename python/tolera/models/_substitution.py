"""One run of the reference, in which each module's output is replaced by the recorded one."""

import sys
from collections.abc import Callable
from typing import Any

from tolera.models._freed_memory import FreedMemory
from tolera.models._held_tensors import dense
from tolera.models._recorded import Recorded, fitted


class Substitution:
    """`see` gets each name, the output on the CPU and its partner's name. It must copy what it keeps."""

    def __init__(
        self,
        recorded: Recorded,
        partner_of: Callable[[str, Any], str | None],
        kept: Any,
        see: Callable[[str, Any, str | None], None] = lambda *_: None,
    ) -> None:
        self._recorded = recorded
        self._partner_of = partner_of
        self._kept = kept
        self._see = see
        self._freed = FreedMemory()

    def __call__(self, name: str, output: Any) -> Any:
        own = dense(output).cpu()
        self._freed.add(own.nbytes)
        partner = self._partner_of(name, own)
        self._see(name, own, partner)
        if partner is None:
            return output
        theirs = self._recorded.read(partner, own.shape)
        if theirs.shape != own.shape or theirs.is_complex() != own.is_complex():
            return output
        theirs = theirs.to(own.dtype)
        # The port's padding goes on too, into tensors that the mask does not fit, such as a cache. But times a weight
        # of zero, a NaN there would reach the other positions.
        if (kept := fitted(self._kept, own)) is not None and own.itemsize > 1:
            theirs = theirs.where(kept | theirs.isfinite(), own)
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
