"""Plants the faults of a converter or a quantiser in a GGUF file of a Llama model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from llama_gguf import interleave_heads

Tensors = dict[str, Any]

# Where a block has its f16 scale, if not at its start.
SCALE_AT = {"Q2_K": 80, "Q3_K": 108, "Q6_K": 208}


def swap_gate_and_up(tensors: Tensors, layer: int) -> set[str]:
    gate, up = (tensors[f"blk.{layer}.ffn_{part}.weight"] for part in ("gate", "up"))
    gate.data[:], up.data[:] = up.data.copy(), gate.data.copy()
    return {gate.name, up.name}


def permute_k_for_one_head(tensors: Tensors, layer: int, heads: int = 3) -> set[str]:
    key = tensors[f"blk.{layer}.attn_k.weight"]
    original = key.data.reshape(heads, -1, 2, key.data.shape[1]).swapaxes(1, 2).reshape(key.data.shape)
    key.data[:] = interleave_heads(original, 1)
    return {key.name}


def lose_row(tensors: Tensors, layer: int) -> set[str]:
    down = tensors[f"blk.{layer}.ffn_down.weight"]
    down.data[77] = 0
    return {down.name}


def double_scale(tensors: Tensors, layer: int) -> set[str]:
    """In a tensor with the longest blocks and in one with the shortest, where those have four bits or more."""
    changed = set()
    for part in ("ffn_down", "attn_v"):
        tensor = tensors[f"blk.{layer}.{part}.weight"]
        elements, size = gguf.GGML_QUANT_SIZES[tensor.tensor_type]
        if 8 * size < 4 * elements:
            continue
        start = size + SCALE_AT.get(tensor.tensor_type.name, 0)
        scale = tensor.data[41, 32:64] if elements == 1 else tensor.data[41, start : start + 2].view(np.float16)
        scale *= 2
        changed.add(tensor.name)
    return changed


FAULTS = (swap_gate_and_up, permute_k_for_one_head, lose_row, double_scale)


def plant(fault: Callable[[Tensors, int], set[str]], path: Path, layer: int) -> set[str]:
    """Changes the file, and returns the names of the tensors that are now wrong."""
    reader = gguf.GGUFReader(path, "r+")
    names = fault({tensor.name: tensor for tensor in reader.tensors}, layer)
    reader.data.flush()
    return names
