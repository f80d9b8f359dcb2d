"""Near ties: where rounding, or a convention, decides between results that are far apart."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import torch

from tolera.kernels._inputs import Argument, Inputs
from tolera.kernels._trees import is_low_precision, is_real, widened
from tolera.kernels._values import typical_size

# A sum in f32 may be off by so many epsilons.
_EPSILONS_OF_SUM = 32


def pseudo_random(values: Any, salt: int) -> Any:
    """In [-1, 1], and the same for equal values."""
    bits = (values.real + values.imag if values.is_complex() else values).float().view(torch.int32)
    # Products wrap around, and the shift hands their high bits down.
    mixed = (bits + salt).mul_(0x2C1B3C6D)
    return mixed.bitwise_xor_(mixed >> 15).mul_(0x297A2D39).float().mul_(2.0**-31)


def moved_inputs(inputs: Inputs, number: int, share: float, breaks_ties: bool, moves_zeros: bool) -> Inputs:
    """In f64, and each value moved by up to `share` of a rounding. Each `number` gives another direction."""
    generator = torch.Generator().manual_seed(number)
    salts = iter(range(1 + number * len(inputs.tensors), 1 + (number + 1) * len(inputs.tensors)))

    def move(argument: Argument) -> Argument:
        values, salt = argument.values, next(salts)
        if argument.is_out or not is_real(values) or values.numel() == 0:
            return argument
        dtype = torch.float32 if inputs.precision else values.dtype
        step = share * torch.finfo(dtype).eps * (1 if is_low_precision(dtype) else _EPSILONS_OF_SUM)
        if not breaks_ties:
            direction = pseudo_random(values, salt)
        elif number == 0:
            # Most kernels take the first or the last of equal values.
            direction = torch.linspace(-1, 1, values.numel()).view(values.shape)
        else:
            direction = torch.rand(values.shape, generator=generator).mul_(2).sub_(1)
        sizes = values.abs().nan_to_num_(0, 0, 0)
        if moves_zeros:
            sizes = sizes.masked_fill_(values == 0, typical_size(values) or 1)
        moved = values.to(widened(values.dtype, torch.float64), copy=True)
        return replace(argument, values=moved.add_(direction.to(values.device).mul_(sizes), alpha=step), shared=None)

    return inputs.with_each(move)


def without_jumps(
    actual: Mapping[str, Any],
    truth: Mapping[str, Any],
    truth_near: Callable[[int, float], Mapping[str, Any]],
    margin: float,
) -> Iterator[dict[str, Any]]:
    """`actual`, less each error that is within `margin` times a jump of the truth, for more and more directions.

    With the inputs moved by d and by -d / 2, a smooth truth changes by c and by -c / 2. What is left of the first
    change plus twice the second is a jump, as of a step, of the gradient at a kink, or of an index.
    """
    rest, idle = dict(actual), 0
    for number in range(12):
        errors = [_error(rest[name], truth[name]) for name in rest]
        jumps: dict[str, Any] = {}
        for share in (1, -0.5):
            near = {name: each for name, each in truth_near(number, share).items() if name in rest}
            for name in rest:
                if near[name].shape != truth[name].shape:
                    return
                if is_real(truth[name]):
                    jumps[name] = (near.pop(name) - truth[name]).div_(abs(share)).add_(jumps.get(name, 0))
                else:
                    is_near = _comparable(rest[name]) == _comparable(near[name])
                    rest[name] = torch.where(is_near, truth[name].to(rest[name].dtype), rest[name])
            del near
        while jumps:
            name, jump = jumps.popitem()
            jump = jump.abs().nan_to_num_(0, 0, 0).mul_(margin)
            is_explained = _distance(rest[name], truth[name]) <= jump
            del jump
            rest[name] = torch.where(is_explained, truth[name].to(rest[name].dtype), rest[name])
        if any(_error(rest[name], truth[name]) < 0.9 * error for name, error in zip(rest, errors, strict=True)):
            idle = 0
            yield dict(rest)
        elif (idle := idle + 1) == (2 if number == 1 else 4):
            return


def pooled(gradient: Any, truth: Any, values: Any) -> Any:
    """`gradient`, with its error spread evenly over each group of equal `values`.

    Equal values may share a gradient in any way, but the sum of their shares is fixed.
    """
    _, groups, counts = values.cpu().unique(return_inverse=True, return_counts=True)
    errors = (gradient - truth).reshape(-1)
    means = errors.new_zeros(len(counts)).index_add_(0, groups.reshape(-1), errors) / counts
    return (truth + means[groups]).to(gradient.dtype)


def _comparable(tensor: Any) -> Any:
    return tensor.float() if tensor.is_floating_point() else tensor


def _error(actual: Any, truth: Any) -> float:
    if not is_real(truth):
        return math.sqrt((_comparable(actual) != _comparable(truth)).sum())
    return float(_distance(actual, truth).nan_to_num_(0, 0, 0).norm())


def _distance(actual: Any, truth: Any) -> Any:
    difference = actual.to(truth.dtype, copy=True).sub_(truth)
    return difference.abs() if difference.is_complex() else difference.abs_()
