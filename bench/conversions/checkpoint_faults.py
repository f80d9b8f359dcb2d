"""Plants the faults of a quantiser in a safetensors file of a Llama model, each in layers of its own."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

DTYPES = {"BF16": ml_dtypes.bfloat16, "F32": np.float32}
MODULES = (
    "self_attn.q_proj",
    "mlp.up_proj",
    "self_attn.o_proj",
    "mlp.down_proj",
    "self_attn.v_proj",
    "mlp.gate_proj",
    "self_attn.k_proj",
)
PLACES_OF_FAULT = 3

Tensors = dict[str, NDArray[Any]]


def mapped(path: Path, mode: Literal["r", "r+"]) -> Tensors:
    """Flat views of the file's tensors. Codes are bytes."""
    data = np.memmap(path, np.uint8, mode)
    start = 8 + int(data[:8].view("<u8")[0])
    header = json.loads(data[8:start].tobytes())
    header.pop("__metadata__", None)
    return {
        name: data[start:][slice(*entry["data_offsets"])].view(DTYPES.get(entry["dtype"], np.uint8))
        for name, entry in header.items()
    }


@dataclass
class Weight:
    codes: NDArray[np.uint8]
    scales: NDArray[Any]
    zeros: NDArray[np.uint8] | None
    group: int  # the one that a fault in a single group hits


def weight_in(tensors: Tensors, name: str, random: np.random.Generator) -> Weight:
    scales = tensors[f"{name}.absmax"] if f"{name}.absmax" in tensors else tensors[f"{name}_scale"]
    codes = tensors[f"{name}_packed"] if f"{name}_packed" in tensors else tensors[name]
    return Weight(codes, scales, tensors.get(f"{name}_zero_point"), int(random.integers(scales.size)))


def shift_every_zero_point(weight: Weight) -> None:
    """A symmetric file has none, so there each code is one less, which decodes to the same."""
    fields = weight.codes if weight.zeros is None else weight.zeros
    fields[:] = np.maximum(fields & 15, 1) - 1 | np.maximum(fields >> 4, 1) - 1 << 4


def shift_one_zero_point(weight: Weight) -> None:
    codes = weight.codes.reshape(weight.scales.size, -1)[weight.group]
    shift_every_zero_point(Weight(codes, weight.scales, None, 0))


def swap_nibbles(weight: Weight) -> None:
    weight.codes[:] = weight.codes << 4 | weight.codes >> 4


def drop_scales(weight: Weight) -> None:
    weight.scales[:] = 1


def invert_scales(weight: Weight) -> None:
    weight.scales[:] = 1 / weight.scales


def invert_one_scale(weight: Weight) -> None:
    weight.scales[weight.group] = 1 / weight.scales[weight.group]


def double_one_scale(weight: Weight) -> None:
    weight.scales[weight.group] *= 2


def lose_one_group(weight: Weight) -> None:
    weight.scales[weight.group] = 0


OF_SCALES = (drop_scales, invert_scales, invert_one_scale, double_one_scale, lose_one_group)
OF_INTEGERS = (shift_every_zero_point, shift_one_zero_point, swap_nibbles, *OF_SCALES)
FAULTS: dict[str, tuple[Callable[[Weight], None], ...]] = {"fp8": OF_SCALES, "nf4": (swap_nibbles, *OF_SCALES)}


def restore_norm(tensors: Tensors, originals: Tensors, layer: str) -> set[str]:
    """Nothing then undoes the factors of the layers that read it."""
    name = f"{layer}.input_layernorm.weight"
    tensors[name][:] = originals[name]
    return {f"{layer}.self_attn.{part}_proj.weight" for part in "qkv"}


def double_one_entry_of_norm(tensors: Tensors, layer: str) -> set[str]:
    name = f"{layer}.post_attention_layernorm.weight"
    tensors[name][np.argsort(abs(tensors[name].astype(np.float32)))[100]] *= 2
    return {name}


def plant_all(path: Path, original: Path, kind: str) -> dict[str, set[str]]:
    """Changes the file, and returns the names of the tensors that each fault has made wrong."""
    tensors, random, places = mapped(path, "r+"), np.random.default_rng(0), count()
    planted: dict[str, set[str]] = {}
    for fault in FAULTS.get(kind, OF_INTEGERS):
        planted[fault.__name__] = set()
        for place in (next(places) for _ in range(PLACES_OF_FAULT)):
            name = f"model.layers.{place}.{MODULES[place % len(MODULES)]}.weight"
            fault(weight_in(tensors, name, random))
            planted[fault.__name__].add(name)
    if kind == "awq":
        planted["restore_norm"] = restore_norm(tensors, mapped(original, "r"), f"model.layers.{next(places)}")
        planted["double_one_entry_of_norm"] = double_one_entry_of_norm(tensors, f"model.layers.{next(places)}")
    return planted
