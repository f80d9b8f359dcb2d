"""`compare` on Dask arrays. Each pair of blocks is tallied where it lies, and only the tallies travel."""

import math
import mmap
import os
import shutil
import tempfile
from collections.abc import Iterable
from functools import partial
from operator import mul
from typing import IO, Any, TypeAlias

import dask
import dask.array as da
import numpy as np
from dask.array.core import normalize_chunks, slices_from_chunks
from numpy.typing import NDArray

from tolera import _core
from tolera.dask._blocks import blocks_declared_empty, checked
from tolera.inputs._trees import Leaves

_MERGED_AT_ONCE = 64
_FETCHED_AT_ONCE = 256 << 20  # in bytes; a larger tensor goes to a temporary file
_LEAST_SPILLED = 1 << 20  # each mapping of a file holds a descriptor

_Side: TypeAlias = Leaves | _core.File


def compare_by_blocks(actual: Leaves, expected: Leaves, keywords: dict[str, Any]) -> _core.Report:
    baselines = dict(keywords.get("baseline") or [])
    with_stand_ins = keywords | {"baseline": _stand_ins(keywords["baseline"])} if baselines else keywords
    stand_ins = _core.Sides.in_memory(_stand_ins(actual), _stand_ins(expected), with_stand_ins)
    if stand_ins.reads_values_to_pair:
        return compare_fetched(actual, expected, keywords)
    keywords = with_stand_ins
    parts = _core.Parts(stand_ins)
    chosen = parts.chosen()
    actuals = {i: _ready(*actual[i], "actual") for i in chosen[0]}
    expecteds = {i: _ready(*expected[i], "expected") for i in chosen[1]}
    tensors = {pair: [actuals[i], expecteds[j]] for pair, (i, j) in parts.pairs().items()}
    for pair, sides in tensors.items():
        if (name := parts.baseline(pair)) is not None:
            sides.append(_ready(name, baselines[name], "baseline"))
    lazy = {pair for pair, sides in tensors.items() if any(isinstance(tensor, da.Array) for tensor in sides)}
    shapes = {pair: [shape for _, shape in parts.layouts(pair)] for pair in tensors}
    tallied = {pair: first for pair, (first, second) in shapes.items() if first == second}

    remote = {
        pair: _lazy_tally(tensors[pair], shape, parts.tile(pair), parts.block_keywords(pair))
        for pair, shape in tallied.items()
        if pair in lazy
    }
    tallies = {pair: [tally] for pair, tally in zip(remote, dask.compute(*remote.values()), strict=True)}
    for pair, shape in tallied.items():
        if pair not in lazy:
            tallies[pair] = [parts.tally(pair, (0,) * len(shape), shape)]

    for pair, (first, second) in shapes.items():
        is_settled = parts.conclude(pair, tallies.get(pair, []), pair not in lazy)
        may_be_related = len(first) == len(second) or math.prod(first) == math.prod(second)
        wanted = (keywords.get("diagnose") in (None, True) or keywords.get("strict")) and may_be_related
        if pair in lazy and not is_settled and wanted:
            _diagnose(parts, pair, tallies.get(pair, []), tensors[pair])
    return parts.report()


def compare_fetched(actual: _Side, expected: _Side, keywords: dict[str, Any]) -> _core.Report:
    """For what needs whole tensors. What does not fit a budget of memory goes to one temporary file."""
    pairing = {key: keywords.get(key) for key in ("rename", "only", "skip")} | {"pair": "name"}
    by_format = any(isinstance(side, _core.File) and side.pairs_by_content for side in (actual, expected))
    by_content = keywords.get("pair") == "content" or (keywords.get("pair") is None and by_format)
    in_memory = _FETCHED_AT_ONCE

    def chosen(leaves: _Side, side: int) -> list[int]:
        if isinstance(leaves, _core.File):
            return []
        # Pairing by values also reads tensors that the report leaves out.
        if by_content or keywords.get("any_layout") or keywords.get("map"):
            return list(range(len(leaves)))
        sides = (leaves, expected) if side == 0 else (actual, leaves)
        first, second = (each if isinstance(each, _core.File) else _stand_ins(each) for each in sides)
        stand_ins = _core.Sides.in_memory(first, second, pairing)
        return list(range(len(leaves))) if stand_ins.reads_values_to_pair else _core.Parts(stand_ins).chosen()[side]

    with tempfile.TemporaryFile() as file:

        def fetched(leaves: _Side, places: Iterable[int], side: str) -> _Side:
            nonlocal in_memory
            if isinstance(leaves, _core.File):
                return leaves
            result = _stand_ins(leaves)
            for place in places:
                name, leaf = leaves[place]
                if isinstance(leaf, da.Array):
                    array = _ready(name, leaf, side)
                    in_memory -= array.nbytes
                    fits = in_memory >= 0 or array.nbytes < _LEAST_SPILLED
                    result[place] = name, array.compute() if fits else _spilled(array, file)
            return result

        keywords = dict(keywords)
        if isinstance(baseline := keywords.get("baseline"), list):
            try:
                places = chosen(baseline, 0)
            except ValueError as error:
                raise ValueError(f"with baseline as the actual side: {error}") from None
            keywords["baseline"] = fetched(baseline, places, "baseline")
        if isinstance(mask := keywords.get("mask"), list):
            keywords["mask"] = fetched(mask, [0], "mask")
        both = fetched(actual, chosen(actual, 0), "actual"), fetched(expected, chosen(expected, 1), "expected")
        return _core.Sides.in_memory(*both, keywords).compare()


def _stand_ins(leaves: Leaves) -> Leaves:
    """In place of each Dask array, one that has its dtype and shape and takes no memory."""
    result = []
    for name, leaf in leaves:
        if isinstance(leaf, da.Array):
            # Unknown sizes do no harm in an array that is left out, and `_ready` refuses them in any other.
            shape = [0 if math.isnan(size) else size for size in leaf.shape]
            leaf = np.broadcast_to(np.zeros((), leaf.dtype.newbyteorder("=")), shape)
        result.append((name, leaf))
    return result


def _ready(name: str, leaf: Any, side: str) -> Any:
    if not isinstance(leaf, da.Array):
        return leaf
    label = f"{side} {name!r}" if name else side
    if math.isnan(leaf.size):
        raise ValueError(f"{label} has chunks of unknown size; call its compute_chunk_sizes() first")
    return checked(leaf, label)


def _lazy_tally(tensors: list[Any], shape: tuple[int, ...], tile: tuple[int, ...], keywords: dict[str, Any]) -> Any:
    arrays = [tensor for tensor in tensors if isinstance(tensor, da.Array)]
    tallies = [dask.delayed(_empty_tally)(block) for array in arrays for block in blocks_declared_empty(array)]
    if math.prod(shape) > 0:
        chunks = _chunks_of_tiles(arrays[0], tile)
        blocks = [_in_chunks(tensor, chunks).to_delayed().flat for tensor in tensors]
        for box, *sides in zip(slices_from_chunks(chunks), *blocks, strict=True):
            tally = partial(_tally_blocks, [axis.start for axis in box], shape, keywords)
            tallies.append(dask.delayed(tally, pure=False)(*sides))
    while len(tallies) > 1:
        groups = [tallies[i : i + _MERGED_AT_ONCE] for i in range(0, len(tallies), _MERGED_AT_ONCE)]
        tallies = [dask.delayed(_merge_tallies, pure=False)(group) for group in groups]
    return tallies[0]


def _chunks_of_tiles(array: Any, tile: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
    """The expected error is estimated tile by tile, so no chunk may cut one. They stay about as large as they are."""
    if math.prod(tile) == 1:
        return tuple(tuple(size for size in sizes if size > 0) for sizes in array.chunks)
    counts = [math.ceil(size / side) for size, side in zip(array.chunksize, tile, strict=True)]
    while max(counts) > 1 and math.prod(counts) * math.prod(tile) > 2 * math.prod(array.chunksize):
        counts[counts.index(max(counts))] //= 2
    chunks: tuple[tuple[int, ...], ...] = normalize_chunks(tuple(map(mul, counts, tile)), array.shape)
    return chunks


def _in_chunks(tensor: Any, chunks: tuple[tuple[int, ...], ...]) -> Any:
    if isinstance(tensor, da.Array):
        return tensor.rechunk(chunks)
    return da.from_array(np.asarray(_core.to_numpy(tensor, "a tensor beside a Dask array")), chunks, name=False)


# Functions of the extension do not pickle, so workers are sent these.
def _tally_blocks(origin: list[int], shape: tuple[int, ...], keywords: dict[str, Any], *blocks: Any) -> "_core.Tally":
    return _core.tally_blocks(list(blocks), origin, shape, keywords)


def _empty_tally(_checked_block: Any) -> "_core.Tally":
    return _core.merge_tallies([])


def _merge_tallies(tallies: list["_core.Tally"]) -> "_core.Tally":
    return _core.merge_tallies(tallies)


def _diagnose(parts: _core.Parts, pair: int, tallies: list["_core.Tally"], tensors: list[Any]) -> None:
    needed = sum(tensor.nbytes for tensor in tensors if isinstance(tensor, da.Array))
    if needed > _FETCHED_AT_ONCE and needed > shutil.disk_usage(tempfile.gettempdir()).free // 2:
        name = repr(parts.name(pair)) if parts.name(pair) else "the tensor"
        parts.add_hint(f"{name} was not diagnosed: its {needed:,} bytes would take over half the room in TMPDIR")
        return
    parts.diagnose(pair, tallies, [_fetched(tensor) if isinstance(tensor, da.Array) else tensor for tensor in tensors])


def _fetched(array: Any) -> Any:
    if array.nbytes <= _FETCHED_AT_ONCE:
        return array.compute()
    with tempfile.TemporaryFile() as file:
        return _spilled(array, file)


def _spilled(array: Any, file: IO[bytes]) -> NDArray[Any]:
    """Appends the array to the file, and maps it from there."""
    pages = math.ceil(os.fstat(file.fileno()).st_size / mmap.ALLOCATIONGRANULARITY)
    offset = pages * mmap.ALLOCATIONGRANULARITY
    # Claimed now, because a full disk under a mapping would end the process.
    os.posix_fallocate(file.fileno(), offset, array.nbytes)
    values: NDArray[Any] = np.memmap(file, array.dtype.newbyteorder("="), "r+", offset, array.shape)
    boxes, blocks = slices_from_chunks(array.chunks), list(array.to_delayed().flat)
    step = max(1, _FETCHED_AT_ONCE // (math.prod(array.chunksize) * array.itemsize))
    for i in range(0, len(blocks), step):
        for box, block in zip(boxes[i : i + step], dask.compute(*blocks[i : i + step]), strict=True):
            values[box] = block
    return values
