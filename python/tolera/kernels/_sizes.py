"""The same inputs at other sizes. All axes of one size change together."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import torch

from tolera.kernels._inputs import Argument, Inputs
from tolera.kernels._trees import is_real
from tolera.kernels._values import is_constant, is_mask

Sizes: TypeAlias = Mapping[int, int]
# In all arguments of a variation.
MOST_ELEMENTS = 2**17
# The same where an axis is long, and the others cannot be made smaller: two long rows, with a weight and a bias.
MOST_ELEMENTS_WHEN_LONG = 280_000
# A kernel that asks for whole tiles takes multiples of this.
TILE = 128


class ImpossibleInputs(ValueError):
    """The variation would break what the given inputs promise."""


def free_sizes(inputs: Inputs) -> list[int]:
    """Those that can change, the row's first. A module's sizes are fixed."""
    fixed = {0, *(size for each in inputs.tensors if each.owner for size in each.values.shape)} - {1}
    fixed |= set() if _is_batch_of_one(inputs) else {1}
    sizes = [*inputs.main.values.shape[-1:], *(size for each in inputs.passed for size in each.values.shape)]
    return [size for size in dict.fromkeys(sizes) if size not in fixed]


def _is_batch_of_one(inputs: Inputs) -> bool:
    """Elsewhere an axis of 1 may be there to broadcast, and an integer 1 may or may not be the batch."""
    main = inputs.main.values.shape
    shapes = [each.values.shape for each in inputs.passed if 1 in each.values.shape]
    is_batch = all(len(shape) == len(main) > 1 and 1 not in shape[1:] for shape in shapes)
    return is_batch and main[:1] == (1,) and 1 not in inputs.numbers


def shape_at(argument: Argument, sizes: Sizes, only_last: int | None = None) -> list[int]:
    """Of the axes with the size `only_last`, all but a tensor's last keep their size."""
    shape = list(argument.values.shape)
    if argument.owner:
        return shape
    kept = [axis for axis, size in enumerate(shape) if size == only_last][:-1]
    return [size if axis in kept else sizes.get(size, size) for axis, size in enumerate(shape)]


def elements_at(inputs: Inputs, sizes: Sizes, only_last: int | None = None) -> int:
    return sum(math.prod(shape_at(each, sizes, only_last)) for each in inputs.passed)


def fitted(
    inputs: Inputs, fixed: Sizes, limit: int, movable: list[int], only_last: int | None = None
) -> dict[int, int]:
    """Halves other sizes until the inputs have at most `limit` elements. The row and whole tiles are spared longest."""
    sizes = dict(fixed)
    row = [size for size in inputs.main.values.shape[-1:] if size in movable and size not in fixed]
    others = [size for size in movable if size not in fixed and size not in row]
    for group, least in ((others, TILE), (row, TILE), (others, 2)):
        while group and elements_at(inputs, sizes, only_last) > limit:
            largest = max(group, key=lambda size: sizes.get(size, size))
            half = (sizes.get(largest, largest) + 1) // 2
            if half < least:
                break
            sizes[largest] = half
    return sizes


def resized(inputs: Inputs, sizes: Sizes, only_last: int | None, keeps_numbers: bool, seed: int) -> Inputs:
    generator = torch.Generator().manual_seed(seed)
    # Tensors that share an axis also share its new entries.
    picks = {old: torch.randint(old, (new - old,), generator=generator) for old, new in sizes.items() if new > old}
    row = inputs.main.values.shape[-1:]
    known = {size for each in inputs.tensors for size in each.values.shape} | set(inputs.numbers)

    def resize(argument: Argument) -> Argument:
        values, shape = argument.values, shape_at(argument, sizes, only_last)
        if argument.owner:
            return argument
        if not (values.is_floating_point() or values.is_complex() or values.dtype is torch.bool or argument.is_out):
            other = _resized_integers(argument, shape, sizes, picks, known, generator)
        else:
            if argument.is_data and shape[-1:] != list(values.shape[-1:]) and (double := _doubling_of(values)):
                return replace(argument, values=_resized_doubled(argument, shape, picks, double), shared=None)
            is_data = argument.is_data and not is_mask(values)
            # But not along a row, where the product of two tensors would then add up instead of cancelling.
            own = {
                old: pick[torch.randperm(len(pick), generator=generator)]
                for old, pick in picks.items()
                if is_data and old in row
            }
            other = _resampled(values, shape, picks | own)
            if is_data and not is_constant(values):
                other = _ramped(other, values.shape)
        return replace(argument, values=in_order_of(values, other), shared=None)

    numbers = inputs.numbers if keeps_numbers else tuple(_resized_number(n, inputs, sizes) for n in inputs.numbers)
    return replace(inputs.with_each(resize), numbers=numbers)


def in_order_of(given: Any, values: Any) -> Any:
    """Dense, with its axes stored in the order of those of `given`."""
    order = sorted(range(given.ndim), key=lambda axis: -given.stride(axis))
    order = list(range(given.ndim)) if given.is_contiguous() or 0 in given.stride() else order
    return torch.empty_permuted(values.shape, order, dtype=values.dtype, device=values.device).copy_(values)


def _resampled(values: Any, shape: list[int], picks: Mapping[int, Any]) -> Any:
    """A corner keeps a matrix triangular or definite. New entries are drawn, since a mean hides a repetition."""
    other = values[tuple(slice(size) for size in shape)]
    for axis, (old, new) in enumerate(zip(values.shape, shape, strict=True)):
        if new > old:
            index = torch.cat([torch.arange(old), picks[old]])
            other = other.index_select(axis, (index.sort().values if _is_sorted(values) else index).to(values.device))
    return other


def _doubling_of(values: Any) -> int | None:
    """If rows hold each value twice, as RoPE's tables do: the axis of the two, in a row that is split in two axes."""
    if values.shape[-1] % 2 or values.shape[-1] < 4 or bool((values == values[..., :1]).all()):
        return None
    splits = {-2: values.unflatten(-1, (2, -1)), -1: values.unflatten(-1, (-1, 2))}
    return next((axis for axis, split in splits.items() if torch.equal(*split.unbind(axis))), None)


def _resized_doubled(argument: Argument, shape: list[int], picks: Mapping[int, Any], axis: int) -> Any:
    if shape[-1] % 2:
        raise ImpossibleInputs(f"{argument.name} holds each value of a row twice, so its size must be even")
    half = argument.values.unflatten(-1, (2, -1) if axis == -2 else (-1, 2)).select(axis, 0)
    half = _resampled(half, [*shape[:-1], half.shape[-1]], picks)[..., torch.arange(shape[-1] // 2) % half.shape[-1]]
    return torch.stack([half, half], axis).flatten(-2)


def _ramped(values: Any, given_shape: Any) -> Any:
    """The values grow along an axis that was lengthened, or its maximum would always lie in the first block."""
    for axis, (old, new) in enumerate(zip(given_shape, values.shape, strict=True)):
        if new > old and not _is_sorted(values):
            ramp = torch.linspace(0.5, 1, new, device=values.device).view(-1, *[1] * (values.ndim - 1 - axis))
            values = (values * ramp).to(values.dtype)
    return values


def _is_sorted(values: Any) -> bool:
    is_ordered = values.ndim == 1 and len(values) > 2 and not values.is_complex()
    return (
        is_ordered and (is_real(values) or not values.is_floating_point()) and bool((values[1:] >= values[:-1]).all())
    )


def _resized_integers(
    argument: Argument, shape: list[int], sizes: Sizes, picks: Mapping[int, Any], known: set[int], generator: Any
) -> Any:
    """Any integers may be indices into, or lengths of, any axis that is long enough. They stay in its range."""
    given = argument.values.long()
    values = _resampled(given, shape, picks).clone()
    if values.numel() == 0:
        return values.to(argument.values.dtype)
    largest, is_sorted = int(given.max()), _is_sorted(given)
    tightest = min((size for size in known if size > largest), default=largest + 1)
    room = min([sizes.get(tightest, tightest), *(new for old, new in sizes.items() if old > largest)])
    if room > 0:
        values = values.clamp(max=room - 1) if is_sorted else torch.where(values < room, values, values % room)
    # Lengths and offsets reach the size itself.
    if is_sorted and int(given[0]) == 0 and largest in known and largest + 1 not in known:
        offsets = _resampled(given, shape, picks).clamp(max=sizes.get(largest, largest))
        offsets[-1] = sizes.get(largest, largest)
        return offsets.to(argument.values.dtype)
    if largest > 1 and largest in sizes and largest + 1 not in known:
        values, room = values.clamp(max=sizes[largest]), min(room, sizes[largest] + 1)
    # Two writes to one place would be a race.
    if given.ndim > 0 and given.shape[-1] > 2 and not _repeats(given).any() and _repeats(values).any():
        if values.shape[-1] > room:
            raise ImpossibleInputs(f"the values of {argument.name} could not stay distinct")
        chances = torch.rand(*values.shape[:-1], min(room, 2 * max(largest, values.shape[-1])), generator=generator)
        distinct = chances.argsort(-1)[..., : values.shape[-1]].to(values.device)
        values = torch.where(values < 0, values, distinct.sort(-1).values if is_sorted else distinct)
    return values.to(argument.values.dtype)


def _repeats(values: Any) -> Any:
    """Negative values mark what is to be ignored, and may repeat."""
    ordered = values.sort(-1).values
    return (ordered[..., 1:] == ordered[..., :-1]) & (ordered[..., 1:] >= 0)


def _resized_number(number: int, inputs: Inputs, sizes: Sizes) -> int:
    """An integer argument that equals a size, or the product of neighbouring ones, follows them."""
    shapes = [each.values.shape for each in inputs.passed]
    for length in range(1, max(map(len, shapes)) + 1):
        for shape in shapes:
            for start in range(len(shape) - length + 1):
                if math.prod(run := shape[start : start + length]) == number:
                    return math.prod(sizes.get(size, size) for size in run)
    return number
