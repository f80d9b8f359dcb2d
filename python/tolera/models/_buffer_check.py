"""Holds what the port has written to its own buffers to what the reference has written in the replay."""

from typing import Any

import torch

from tolera.models._buffers import buffers_of, changed_in, keeping_written
from tolera.models._forward import ForwardReplay
from tolera.models._model_runs import run
from tolera.models._module_calls import snapshot
from tolera.models._replay_limits import Precision
from tolera.models._rounding_probe import RoundedOperands
from tolera.models._substitution import Substitution


def check_buffers(port: Any, written_by_port: dict[str, Any], replay: ForwardReplay) -> None:
    """A buffer that only the port has is its own affair. Both models must again be as they were before the call."""
    verdicts, renamed = replay.verdicts, replay.recorded.renamed
    own_before = buffers_of(replay.reference)
    port_before = {renamed(name): tensor for name, tensor in buffers_of(port).items()}
    port_after = port_before | {renamed(name): tensor for name, tensor in written_by_port.items()}
    also_written = set(map(renamed, written_by_port))
    unchanged = {}
    for name, own in (own_before | replay.written).items():
        if name not in replay.written and renamed(name) not in also_written:
            continue
        theirs = port_after.get(renamed(name))
        before = own_before.get(name), port_before.get(renamed(name))
        if any(isinstance(each, int) for each in (own, theirs, *before)):
            if _are_counters(before, (own, theirs)):
                verdicts.judge(name, torch.tensor(theirs, device="cpu"), torch.tensor(own, device="cpu"), None)
            elif torch.is_tensor(own):
                verdicts.only_expected(name, snapshot(own))
            continue
        own = snapshot(own)
        # Buffers that began in two shapes hold their values in two ways.
        first, second = (own, theirs) if any(each is None for each in before) else before
        if theirs is None or _form_of(first) != _form_of(second):
            verdicts.only_expected(name, own)
            continue
        theirs = snapshot(theirs)
        if own.shape == theirs.shape:
            # What neither has written may be left over from an earlier call, or may never have been set.
            unchanged[name] = ~(changed_in(own, before[0]) | changed_in(theirs, before[1]))
            own, theirs = (_blanked(each, unchanged[name]) for each in (own, theirs))
        precision = replay.precision_to_judge(name.partition(":")[2])
        verdicts.judge(name, theirs, own, precision and Precision(precision.dtype))

    if suspects := verdicts.suspects():
        probe = RoundedOperands(max(suspects.values(), key=lambda each: each.epsilon), replay.precisions.of_reference())
        rough: dict[str, Any] = {}
        handle = Substitution(replay.recorded, lambda name, _output: replay.partners.get(name), replay.kept)
        modes = keeping_written(replay.reference, rough), probe.active(), replay.ties.repeated()
        run(replay.reference, replay.inputs, handle, *modes)
        for name in suspects:
            truth, probed = verdicts.truth_of(name), rough.get(name)
            fits = probed is not None and name in unchanged and probed.shape == truth.shape
            verdicts.judge_again(name, probe.as_port(truth, _blanked(probed, unchanged[name])) if fits else None)


def _are_counters(before: tuple[Any, Any], after: tuple[Any, Any]) -> bool:
    """Whether both have counted from the same start. Else one model has run more often, or counts something else."""
    # An integer that is made in the call may as well be the address of a tensor, or a time.
    is_integer = all(isinstance(each, int) and each.bit_length() < 64 for each in (*before, *after))
    return is_integer and before[0] == before[1]


def _form_of(tensor: Any) -> object:
    return None if tensor is None else (tensor.shape, tensor.is_floating_point(), tensor.is_complex())


def _blanked(tensor: Any, where: Any) -> Any:
    return tensor.where(~where, tensor.new_zeros(()))
