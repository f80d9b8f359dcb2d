"""Memory between guard bands, for a kernel's arguments and for the tensors that it allocates."""

import math
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import torch
from torch.overrides import TorchFunctionMode

from tolera.kernels._trees import have_same_bits

# In elements, and multiples of every alignment. The band behind a tensor also covers a tile of its rows.
_BAND = 4096
_ROWS_OF_TILE = 64
_LONGEST_BAND = 32 * _BAND
_MOST_WATCHED_ALLOCATIONS = 32
_UNWRITTEN = (torch.empty, torch.empty_like, torch.empty_strided, torch.Tensor.new_empty)
_WRITTEN = (torch.zeros, torch.zeros_like, torch.full, torch.full_like, torch.Tensor.new_zeros, torch.Tensor.new_full)


class Place(NamedTuple):
    """Where a tensor lies in a block, in elements."""

    shape: Sequence[int]
    strides: Sequence[int]
    offset: int = 0


def span_of(shape: Sequence[int], strides: Sequence[int]) -> int:
    return 0 if 0 in shape else 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))


def poison_(tensor: Any) -> Any:
    """Fills it with what no kernel computes."""
    if tensor.is_floating_point() or tensor.is_complex():
        return tensor.fill_(math.nan)
    return tensor.fill_(True if tensor.dtype is torch.bool else min(torch.iinfo(tensor.dtype).max, 12_345) - 2)


@lru_cache(maxsize=64)
def _guard_values(dtype: Any, device: Any, number: int) -> Any:
    """A maximum ignores NaN, and a product with zero ignores a large value, so there are both.

    Each block has others, or a copy from one band to the next would not show. Integers may be used as indices.
    """
    if not (dtype.is_floating_point or dtype.is_complex):
        return torch.tensor([1 + number % 3, 1, 2, 1]).repeat(16).to(device, dtype)
    large = min(torch.finfo(dtype).max, 1e30) * (0.9 - 0.05 * (number % 8))
    return torch.tensor([large, math.nan, -large, math.nan]).repeat(16).to(device, dtype)


class Block:
    """One allocation, in which tensors lie at given places. Whatever else it holds must not change."""

    def __init__(self, like: Any, dtype: Any, places: Sequence[Place], number: int, is_blank: bool = False) -> None:
        self._places = places
        self._span = max(place.offset + span_of(place.shape, place.strides) for place in places)
        elements = max(math.prod(place.shape) for place in places)
        row = max(max(place.shape[-1:], default=1) for place in places)
        # A kernel that ignores strides takes an expanded tensor for a dense one.
        length = _BAND + max(self._span, elements) + min(_BAND + _ROWS_OF_TILE * row, _LONGEST_BAND)
        guard = _guard_values(dtype, like.device, number)
        guard = torch.zeros_like(guard) if is_blank else guard
        # The pattern starts anew just behind the tensors.
        guard = torch.cat([guard, guard])[-self._span % len(guard) :][: len(guard)]
        self._memory = guard.expand(-(-length // len(guard)), -1).contiguous().view(-1)
        self._has_gaps = len(places) > 1 or elements != self._span
        self._before: list[Any] = []

    def tensor(self, place: Place, offset: int = _BAND, memory: Any = None) -> Any:
        """Its storage starts where the band ends, so that it looks like any other tensor."""
        memory = self._memory if memory is None else memory
        storage = memory.untyped_storage()[offset * memory.itemsize : (offset + self._span) * memory.itemsize]
        return memory.new_empty(0).set_(storage, place.offset, tuple(place.shape), tuple(place.strides))

    def seal(self) -> None:
        self._before = [part.clone() for part in self._parts()]

    def stray_write(self) -> str | None:
        """Where it was written since `seal`, outside its tensors."""
        now = self._parts()
        if self._has_gaps and not have_same_bits(now[2], self._before[2]):
            for place in self._places:
                write(self.tensor(place, 0, self._before[2]), self.tensor(place))
        places = ("past the end of", "before the start of", "between the elements of")
        return next((at for at, a, b in zip(places, now, self._before, strict=False) if not have_same_bits(a, b)), None)

    def _parts(self) -> list[Any]:
        front, inner, back = self._memory.tensor_split([_BAND, _BAND + self._span])
        return [back, front, inner] if self._has_gaps else [back, front]


def write(target: Any, values: Any) -> Any:
    """`copy_`, also where the target is expanded."""
    once = tuple(slice(0, 1) if stride == 0 else slice(None) for stride in target.stride())
    target[once].copy_(values[once])
    return target


class GuardedAllocations(TorchFunctionMode):  # type: ignore[misc]
    """Puts what a kernel allocates between guard bands, and poisons what it has yet to write.

    Memory that is merely left over often holds the right answer, from the reference's run just before.
    """

    def __init__(self, is_blank: bool) -> None:
        super().__init__()
        self._fill = torch.Tensor.zero_ if is_blank else poison_
        self._blocks: deque[tuple[Block, list[int]]] = deque()
        self._count = 0
        self._faults: list[str] = []

    def faults(self) -> list[str]:
        while self._blocks:
            self._release_oldest()
        return self._faults

    def __torch_function__(self, function: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        if torch.compiler.is_compiling() or not (function in _UNWRITTEN or function in _WRITTEN):
            return result
        is_plain = type(result) is torch.Tensor and result.layout is torch.strided and not result.is_meta
        if not is_plain or result.requires_grad or result.numel() == 0 or {"out", "pin_memory"} & set(kwargs or {}):
            return result
        if torch._C._functorch.is_functorch_wrapped_tensor(result):
            return result
        place = Place(result.shape, result.stride())
        self._count += 1
        block = Block(result, result.dtype, [place], -self._count)
        guarded = self._fill(block.tensor(place)) if function in _UNWRITTEN else block.tensor(place).copy_(result)
        block.seal()
        self._blocks.append((block, list(result.shape)))
        if len(self._blocks) > _MOST_WATCHED_ALLOCATIONS:
            self._release_oldest()
        return guarded

    def _release_oldest(self) -> None:
        block, shape = self._blocks.popleft()
        if where := block.stray_write():
            self._faults.append(f"the kernel wrote {where} a tensor of shape {shape} that it allocated")
