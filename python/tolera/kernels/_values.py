"""The same inputs with other values. Signs are kept, since a kernel may rely on them."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch

from tolera.kernels._inputs import SIDES, Argument, Inputs
from tolera.kernels._trees import is_real

# Beyond where exp overflows in f32, and a square in f16.
_LARGE = 1024
# A variance is then under the usual epsilons of norms, and f16 still has most of its digits.
_SMALL = 2**-9
_TIED = 3
ZERO_ROW = "a row of zeros"


def is_mask(values: Any) -> bool:
    """Zero and one other value, as in a mask or a label, whose meaning another value might not have."""
    flat = values.reshape(-1)
    if len(flat) == 0 or flat.count_nonzero() == len(flat):
        return False
    return bool(((flat == 0) | (flat == flat[(flat != 0).byte().argmax()])).all())


def typical_size(values: Any) -> float:
    """The median of the magnitudes in a sample, without zeros and without what fills a mask."""
    flat = values.reshape(-1)
    sample = flat[:: len(flat) // 4099 | 1].to(torch.complex128 if flat.is_complex() else torch.float64)
    sample = sample[sample.isfinite() & (sample != 0)]
    if len(sample) == 0:
        return 0.0
    sizes = sample.abs()
    is_apart = standing_apart(sizes)
    return float((sizes[~is_apart] if (sample.real[is_apart] < 0).all() else sizes).median())


def standing_apart(sizes: Any) -> Any:
    """The largest of these magnitudes, if a wide gap lies between them and all others."""
    top = sizes.max()
    is_large = sizes > top / 4
    return is_large & ~is_large.all() & ((sizes > top / 32) == is_large).all()


def _scaled(values: Any, largest: float, choose: Callable[[float, float], float]) -> Any:
    """By a power of two, and by at least 2. What fills a mask stays as it is."""
    sizes = values.abs()
    is_data = sizes < torch.finfo(values.dtype).max / 8
    peak = float(torch.where(is_data, sizes, 0).max())
    factor = 2.0 ** choose(math.floor(math.log2(largest / peak)), math.copysign(1, largest - 1)) if peak else 1
    wide = torch.promote_types(values.dtype, torch.float32)
    return torch.where(is_data, (values.to(wide) * min(factor, 2.0**100)).to(values.dtype), values)


def _with_zeros(values: Any) -> Any:
    return torch.where(values.abs() < typical_size(values), 0, values)


def _with_ties(values: Any) -> Any:
    """In each row, from the top, every three neighbours in size become equal."""
    if values.is_complex():
        return values
    ordered, order = values.sort(dim=-1, descending=True)
    leaders = torch.arange(values.shape[-1], device=values.device) // _TIED * _TIED
    tied = values.scatter(-1, order, ordered[..., leaders])
    # Equal values get the same new one, whichever three they fell among.
    first = torch.searchsorted((-ordered).contiguous(), (-values).contiguous()).clamp(max=values.shape[-1] - 1)
    tied = tied.gather(-1, order.gather(-1, first))
    return torch.where((tied.sign() == values.sign()) & values.isfinite() & tied.isfinite(), tied, values)


def _with_zero_row(values: Any) -> Any:
    other = values.clone()
    other[(0,) * (values.ndim - 1)] = 0
    return other


def _with_one(value: float) -> Callable[[Any], Any]:
    def change(values: Any) -> Any:
        other = values.clone()
        other[tuple(size // 2 for size in values.shape)] = value
        return other

    return change


# These change all tensors, and the others only the main one.
_FOR_ALL: dict[str, Callable[[Any], Any]] = {
    "small values": lambda values: _scaled(values, _SMALL, min),
    "zeros": _with_zeros,
    "ties": _with_ties,
}
_FOR_MAIN: dict[str, Callable[[Any], Any]] = {
    ZERO_ROW: _with_zero_row,
    "a NaN": _with_one(math.nan),
    "an Inf": _with_one(math.inf),
    "a -Inf": _with_one(-math.inf),
}
LARGE = "large values"
OTHER = "other values"
ORDINARY = (*_FOR_ALL, ZERO_ROW)
SPECIAL = ("a NaN", "an Inf", "a -Inf")


def large_kinds(inputs: Inputs) -> dict[str, Argument]:
    """One tensor at a time: products of large values would leave a softmax or a tanh no digit to check."""
    main = inputs.main
    chosen = [each for each in (main, *inputs.passed) if each.is_data and (each is main or _can_vary(each.values))]
    return {f"{LARGE} in {each.name}": each for each in chosen}


def other_kinds(inputs: Inputs, only_constants: bool) -> dict[str, str]:
    """A weight of ones, a state of zeros, a scale of 1 or an empty mask hides whether and where it is read."""

    def is_chosen(argument: Argument) -> bool:
        values = argument.values
        if argument.is_out or argument.is_unread or argument.is_scratch or values.numel() == 0:
            return False
        if values.numel() == 1:
            return is_real(values) and bool(values == 1)
        if is_constant(values):
            return is_real(values) or values.dtype is torch.bool
        return is_real(values) and not only_constants

    # A parameter must change in both modules.
    owners = Counter((each.name, each.values.shape) for each in inputs.tensors)
    chosen = [each for each in inputs.tensors if each.owner not in SIDES or owners[each.name, each.values.shape] == 2]
    return {f"{OTHER} in {each.name}": each.name for each in chosen if is_chosen(each)}


def is_constant(values: Any) -> bool:
    first = values[(slice(1),) * values.ndim]
    # Most tensors tell within their first row.
    return all(bool((part == first).all()) for part in (values[(slice(1),) * (values.ndim - 1)], values))


def _with_other_values(values: Any) -> Any:
    # As padding on the right, which is the form that any kernel takes.
    if values.dtype is torch.bool:
        return values ^ (torch.arange(values.shape[-1], device=values.device) > (values.shape[-1] - 1) * 2 // 3)
    # It may count steps, and so stays whole.
    if values.numel() == 1 and values.any():
        return 2 * values
    factors = 0.5 + torch.rand(values.shape, generator=torch.Generator().manual_seed(0)).to(values.device) / 2
    return torch.empty_like(values).copy_(values * factors if values.any() else factors)


def _can_vary(values: Any) -> bool:
    return values.numel() > 1 and not is_mask(values)


def with_values(inputs: Inputs, kind: str) -> Inputs:
    main, large = inputs.main, large_kinds(inputs).get(kind)

    def change(argument: Argument) -> Argument:
        values = argument.values
        if kind == f"{OTHER} in {argument.name}":
            return replace(argument, values=_with_other_values(values), shared=None)
        if not argument.is_data or values.numel() == 0:
            return replace(argument, shared=None)
        if argument is large:
            values = _scaled(values, _LARGE, max)
        elif kind in _FOR_MAIN and argument is main:
            values = _FOR_MAIN[kind](values)
        elif kind in _FOR_ALL and (argument is main or _can_vary(values)) and values.ndim:
            values = torch.empty_like(values).copy_(_FOR_ALL[kind](values))
        return replace(argument, values=values, shared=None)

    return inputs.with_each(change)
