"""Holds the blocks of a Dask array to the dtype and the sizes that the array declares.

Dask never does. When it cuts or joins blocks it drops, repeats or casts what does not fit, which could hide a
difference. So nothing may touch an array before `checked` has.
"""

import math
import uuid
from functools import partial
from typing import Any

import numpy as np

from tolera import _core


def checked(array: Any, label: str) -> Any:
    """The same array, whose computation raises at a block that is not as declared."""
    dtype, _ = _core.layout_of(np.empty(0, array.dtype), label)
    check = partial(_check_block, label=label, dtype=dtype)
    # How Dask fuses these tasks depends on the chunks that follow, and one name must not stand for two tasks.
    return array.map_blocks(check, name=f"check-block-{uuid.uuid4().hex}", dtype=array.dtype, meta=array._meta)


def blocks_declared_empty(array: Any) -> list[Any]:
    """A rechunk leaves these out, so their checks must be asked for."""
    if not any(0 in sizes for sizes in array.chunks):
        return []
    return [
        block
        for index, block in np.ndenumerate(array.to_delayed())
        if any(sizes[i] == 0 for sizes, i in zip(array.chunks, index, strict=True))
    ]


def _check_block(block: Any, label: str, dtype: str, block_info: Any = None) -> Any:
    declared = block_info[None]["chunk-shape"]
    own_dtype, shape = _core.layout_of(block, f"a block of {label}")
    fits = len(shape) == len(declared) and all(
        size == wanted or math.isnan(wanted) for size, wanted in zip(shape, declared, strict=True)
    )
    if own_dtype != dtype or not fits:
        sizes = ", ".join(map(str, declared))
        raise ValueError(
            f"a block of {label} is {own_dtype} {list(shape)}, but its Dask array declares {dtype} [{sizes}]"
        )
    return block
