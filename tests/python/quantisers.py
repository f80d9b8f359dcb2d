"""Rounds a weight to nearest and stores it in each layout, in NumPy. Nothing here calls tolera."""

import json
import struct
from dataclasses import dataclass, field
from functools import partial

import ml_dtypes
import numpy as np

BF16, E4M3, E5M2, E8M0 = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.float8_e8m0fnu
SAFETENSORS_NAMES = {
    "bfloat16": "BF16",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    "float8_e8m0fnu": "F8_E8M0",
}


@dataclass
class Stored:
    parts: dict  # by the ending of their names; the codes come first
    values: np.ndarray  # what they stand for, in f64
    config: dict | None  # the quantization_config
    metadata: dict = field(default_factory=dict)
    plain: str = "weight"


def save_safetensors(path, tensors, metadata=None):
    header, data = {"__metadata__": metadata or {}}, bytearray()
    for name, tensor in tensors.items():
        dtype = SAFETENSORS_NAMES.get(tensor.dtype.name, f"{tensor.dtype.kind.upper()}{8 * tensor.itemsize}")
        header[name] = {"dtype": dtype, "shape": tensor.shape, "data_offsets": [len(data), len(data) + tensor.nbytes]}
        data += tensor.tobytes()
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


def save_checkpoint(folder, modules, config):
    """`modules` maps the names of modules to their Stored weights."""
    folder.mkdir(exist_ok=True)
    tensors = {f"{name}.{ending}": part for name, stored in modules.items() for ending, part in stored.parts.items()}
    metadata = {f"{name}.{key}": text for name, stored in modules.items() for key, text in stored.metadata.items()}
    save_safetensors(folder / "model.safetensors", tensors, metadata)
    if config is not None:
        (folder / "config.json").write_text(json.dumps({"model_type": "llama", "quantization_config": config}))
    return folder


def pack(fields, bits, dtype):
    """Each row as a stream of bits, low first, filled up to whole words."""
    stream = np.unpackbits(fields.astype("u1")[..., None], axis=-1, count=bits, bitorder="little")
    stream = stream.reshape(*fields.shape[:-1], -1)
    missing = -stream.shape[-1] % (8 * np.dtype(dtype).itemsize)
    stream = np.pad(stream, [(0, 0)] * (stream.ndim - 1) + [(0, missing)])
    return np.ascontiguousarray(np.packbits(stream, axis=-1, bitorder="little")).view(dtype)


def pack_whole_words(fields, bits):
    """No field crosses from one word into the next."""
    count = 32 // bits
    fields = np.pad(fields.astype("u4"), [(0, 0), (0, -fields.shape[1] % count)]).reshape(len(fields), -1, count)
    return (fields << np.arange(count, dtype="u4") * bits).sum(-1, dtype="u4").view("i4")


class Blocks:
    """Tiles over the last two axes. A size of None is the whole axis. With a seed, columns join groups at random."""

    def __init__(self, weight, rows, columns, seed=None):
        height, width = weight.shape[-2:]
        self.of_row, self.of_column = np.arange(height) // (rows or height), np.arange(width) // (columns or width)
        if seed is not None:
            self.of_column = np.random.default_rng(seed).permutation(self.of_column)

    def largest(self, values):
        for axis, groups in ((-1, self.of_column), (-2, self.of_row)):
            starts = np.flatnonzero(np.diff(np.sort(groups), prepend=-1))
            values = np.maximum.reduceat(values.take(np.argsort(groups), axis), starts, axis)
        return values

    def spread(self, grid):
        return grid.astype("f8").take(self.of_row, -2).take(self.of_column, -1)


def to_integers(weight, blocks, bits, symmetric, dtype, negative=False):
    """Unsigned codes, their scales and zero points, and the values."""
    top = 2**bits - 1
    if symmetric:
        scales = (2 * blocks.largest(abs(weight)) / top).astype(dtype)
        if negative:
            scales[..., ::2] *= -1
        zeros = np.full(scales.shape, 2 ** (bits - 1))
    else:
        low, high = np.maximum(blocks.largest(-weight), 0), np.maximum(blocks.largest(weight), 0)
        scales = ((low + high) / top).astype(dtype)
        zeros = np.clip(np.round(low / scales.astype("f8")), 0, top).astype(int)
    codes = np.clip(np.round(weight / blocks.spread(scales)) + blocks.spread(zeros), 0, top)
    return codes.astype(int), scales, zeros, (codes - blocks.spread(zeros)) * blocks.spread(scales)


def to_floats(weight, blocks, scales, dtype):
    largest = float(ml_dtypes.finfo(dtype).max)
    codes = np.clip(weight / blocks.spread(scales), -largest, largest).astype(dtype)
    return codes, codes.astype("f8") * blocks.spread(scales)


def to_fp8(weight, blocks, scale_dtype, dtype=E4M3, powers=False):
    scales = blocks.largest(abs(weight)) / float(ml_dtypes.finfo(dtype).max)
    scales = (2 ** np.ceil(np.log2(scales)) if powers else scales).astype(scale_dtype)
    codes, values = to_floats(weight, blocks, scales, dtype)
    return codes, scales, values


def to_mxfp4(weight):
    codes, scales, values = to_fp8(weight, Blocks(weight, 1, 32), E8M0, ml_dtypes.float4_e2m1fn, powers=True)
    return pack(codes.view("u1"), 4, "u1"), scales, values


def to_nvfp4(weight, second_scale):
    blocks = Blocks(weight, 1, 16)
    scales = np.minimum(blocks.largest(abs(weight)) / 6 / second_scale, 448).astype(E4M3)
    codes, values = to_floats(weight, blocks, scales.astype("f8") * second_scale, ml_dtypes.float4_e2m1fn)
    return pack(codes.view("u1"), 4, "u1"), scales, values


def compressed_config(format, **weights):
    group = {"targets": ["Linear"], "weights": {"symmetric": True, "actorder": None} | weights}
    return {
        "quant_method": "compressed-tensors",
        "format": format,
        "config_groups": {"0": group},
        "ignore": ["lm_head"],
    }


def strategy_of(rows, columns):
    if rows is None:
        return {"strategy": "tensor"}
    if rows > 1:
        return {"strategy": "block", "block_structure": [rows, columns]}
    return {"strategy": "group", "group_size": columns} if columns else {"strategy": "channel"}


def compressed_packed(weight, bits=4, group=32, symmetric=True, reorder=False, whole_words=False):
    blocks = Blocks(weight, 1, group, 1 if reorder else None)
    codes, scales, zeros, values = to_integers(weight, blocks, bits, symmetric, BF16)
    packed = partial(pack_whole_words, bits=bits) if whole_words else partial(pack, bits=bits, dtype="i4")
    parts = {"weight_packed": packed(codes), "weight_scale": scales, "weight_shape": np.array(weight.shape)}
    if not symmetric:
        parts["weight_zero_point"] = packed(zeros.swapaxes(-1, -2)).swapaxes(-1, -2)
    if reorder:
        parts["weight_g_idx"] = blocks.of_column.astype("i4")
    settings = {"num_bits": bits, "type": "int", "symmetric": symmetric, "actorder": "group" if reorder else None}
    return Stored(parts, values, compressed_config("pack-quantized", **settings, **strategy_of(1, group)))


def compressed_int8(weight, block=(1, None), symmetric=True, bits=8):
    codes, scales, zeros, values = to_integers(weight, Blocks(weight, *block), bits, symmetric, "f2")
    parts = {"weight": (codes - 2 ** (bits - 1)).astype("i1"), "weight_scale": scales}
    if not symmetric:
        parts["weight_zero_point"] = (zeros - 2 ** (bits - 1)).astype("i1")
    settings = {"num_bits": bits, "type": "int", "symmetric": symmetric}
    return Stored(parts, values, compressed_config("int-quantized", **settings, **strategy_of(*block)))


def compressed_fp8(weight, block):
    codes, scales, values = to_fp8(weight, Blocks(weight, *block), BF16)
    config = compressed_config("float-quantized", num_bits=8, type="float", **strategy_of(*block))
    return Stored({"weight": codes, "weight_scale": scales.reshape(1) if block[0] is None else scales}, values, config)


def compressed_mxfp8(weight):
    codes, scales, values = to_fp8(weight, Blocks(weight, 1, 32), E8M0, powers=True)
    config = compressed_config("mxfp8-quantized", num_bits=8, type="float", **strategy_of(1, 32))
    return Stored({"weight": codes, "weight_scale": scales.view("u1")}, values, config)


def compressed_mxfp4(weight):
    codes, scales, values = to_mxfp4(weight)
    config = compressed_config("mxfp4-pack-quantized", num_bits=4, type="float", **strategy_of(1, 32))
    return Stored({"weight_packed": codes, "weight_scale": scales.view("u1")}, values, config)


def compressed_nvfp4(weight):
    divisor = np.float32([6 * 448 / abs(weight).max()])
    codes, scales, values = to_nvfp4(weight, 1 / float(divisor[0]))
    config = compressed_config("nvfp4-pack-quantized", num_bits=4, type="float", strategy="tensor_group", group_size=16)
    return Stored({"weight_packed": codes, "weight_scale": scales, "weight_global_scale": divisor}, values, config)


def modelopt_nvfp4(weight):
    factor = np.array(abs(weight).max() / (6 * 448), "f4")
    codes, scales, values = to_nvfp4(weight, float(factor))
    config = {"quant_method": "modelopt", "quant_algo": "NVFP4", "group_size": 16}
    return Stored({"weight": codes, "weight_scale": scales, "weight_scale_2": factor}, values, config)


def tiled_fp8(weight, tile=(32, 64), scale_dtype="f4", powers=False, name="weight_scale_inv"):
    codes, scales, values = to_fp8(weight, Blocks(weight, *tile), scale_dtype, powers=powers)
    config = {"quant_method": "fp8", "weight_block_size": tile, "scale_fmt": "ue8m0" if powers else "float"}
    return Stored({"weight": codes, name: scales}, values, config)


def scalar_fp8(weight, name, config=None, dtype=E4M3):
    codes, scales, values = to_fp8(weight, Blocks(weight, None, None), "f4", dtype)
    return Stored({"weight": codes, name: scales.reshape(())}, values, config)


def fp4_experts(weight, name):
    codes, scales, values = to_mxfp4(weight)
    config = {"quant_method": "fp8", "weight_block_size": [128, 128], "scale_fmt": "ue8m0"}
    return Stored({"weight": codes.view("i1"), name: scales}, values, config)


def gpt_oss(weight):
    codes, scales, values = to_mxfp4(weight.swapaxes(1, 2))
    parts = {"down_proj_blocks": codes.reshape(*scales.shape, 16), "down_proj_scales": scales.view("u1")}
    return Stored(parts, values.swapaxes(1, 2), {"quant_method": "mxfp4"}, plain="down_proj")


def gptq(weight, bits=4, group=32, symmetric=True, reorder=False, format="gptq", words="i4"):
    blocks = Blocks(weight, 1, group, 2 if reorder else None)
    codes, scales, zeros, values = to_integers(weight, blocks, bits, symmetric, "f2")
    packed = pack(zeros.T, bits, words)
    if format == "gptq" and bits == 3:
        packed = pack((zeros.T - 1) % 8, bits, words)
    elif format == "gptq":
        packed -= pack(np.ones_like(zeros.T), bits, words)
    parts = {"qweight": pack(codes, bits, words).T, "scales": scales.T, "qzeros": packed}
    config = {"quant_method": "gptq", "bits": bits, "group_size": group or -1, "sym": symmetric, "desc_act": reorder}
    return Stored(parts | {"g_idx": blocks.of_column.astype("i4")}, values, config | {"checkpoint_format": format})


def auto_round(weight):
    codes, scales, zeros, values = to_integers(weight, Blocks(weight, 1, 32), 4, True, "f2", negative=True)
    parts = {"qweight": pack(codes, 4, "i4").T, "scales": scales.T, "qzeros": pack(zeros.T - 1, 4, "i4")}
    config = {"quant_method": "auto-round", "packing_format": "auto_round:auto_gptq", "bits": 4, "group_size": 32}
    return Stored(parts, values, config | {"sym": True})


def awq(weight, group=32):
    codes, scales, zeros, values = to_integers(weight, Blocks(weight, 1, group), 4, False, "f2")
    order = np.arange(len(weight)).reshape(-1, 8)[:, [0, 2, 4, 6, 1, 3, 5, 7]].ravel()
    parts = {"qweight": pack(codes[order].T, 4, "i4"), "scales": scales.T, "qzeros": pack(zeros[order].T, 4, "i4")}
    config = {"quant_method": "awq", "bits": 4, "group_size": group, "version": "GEMM", "zero_point": True}
    return Stored(parts, values, config)


def mlx_affine(weight, bits=4, group=32):
    blocks = Blocks(weight, 1, group)
    low, high = -blocks.largest(-weight), blocks.largest(weight)
    # The bias is the end that is further from zero, so half of the scales are negative.
    biases = np.where(-low > high, low, high).astype("f2")
    scales = (np.where(-low > high, 1, -1) * (high - low) / (2**bits - 1)).astype("f2")
    codes = np.clip(np.round((weight - blocks.spread(biases)) / blocks.spread(scales)), 0, 2**bits - 1)
    parts = {"weight": pack(codes, bits, "u4"), "scales": scales, "biases": biases}
    return Stored(parts, codes * blocks.spread(scales) + blocks.spread(biases), {"bits": bits, "group_size": group})


def mlx_floats(weight, mode):
    if mode == "mxfp8":
        codes, scales, values = to_fp8(weight, Blocks(weight, 1, 32), E8M0, powers=True)
    else:
        codes, scales, values = to_mxfp4(weight) if mode == "mxfp4" else to_nvfp4(weight, 1)
    config = {"bits": int(mode[-1]), "group_size": 16 if mode == "nvfp4" else 32, "mode": mode}
    return Stored({"weight": np.ascontiguousarray(codes).view("u4"), "scales": scales.view("u1")}, values, config)


# The file holds its tables, so they need not be the library's to the last digit.
BITSANDBYTES_TABLES = {
    "nf4": np.float32([-1, -0.7, -0.53, -0.39, -0.28, -0.18, -0.09, 0, 0.08, 0.16, 0.25, 0.34, 0.44, 0.56, 0.72, 1]),
    "fp4": np.float32([0, 0.0625, 8, 12, 4, 6, 2, 3, 0, -0.0625, -8, -12, -4, -6, -2, -3]) / 12,
}


def to_table(flat, size, table):
    blocks = Blocks(flat[None], 1, size)
    scales = blocks.largest(abs(flat[None])).astype("f4")
    order = np.argsort(table)
    codes = order[np.searchsorted((table[order][1:] + table[order][:-1]) / 2, flat / blocks.spread(scales)[0])]
    return codes, scales[0]


def bitsandbytes_4bit(weight, kind="nf4", nested=False, storage="u1", size=64):
    table = BITSANDBYTES_TABLES[kind]
    codes, scales = to_table(weight.ravel(), size, table)
    state = {"quant_type": kind, "blocksize": size, "dtype": "bfloat16", "shape": weight.shape}
    pairs = np.append(codes, [0] * (codes.size % 2)).reshape(-1, 2)
    packed = (16 * pairs[:, 0] + pairs[:, 1]).astype("u1").view(storage)[:, None]
    parts = {"weight": packed, "weight.absmax": scales, "weight.quant_map": table}
    if nested:
        offset, second_table = float(scales.mean()), np.linspace(-1, 1, 256, dtype="f4") ** 3
        second_codes, second_scales = to_table(scales - offset, 256, second_table)
        scales = second_table[second_codes] * second_scales.astype("f8").repeat(256)[: scales.size] + offset
        state |= {"nested_blocksize": 256, "nested_offset": offset, "nested_dtype": "float32"}
        parts["weight.absmax"] = second_codes.astype("u1")
        parts |= {"weight.nested_absmax": second_scales, "weight.nested_quant_map": second_table}
    parts[f"weight.quant_state.bitsandbytes__{kind}"] = np.frombuffer(json.dumps(state).encode(), "u1")
    values = table[codes] * scales.astype("f8").repeat(size)[: codes.size]
    return Stored(parts, values.reshape(weight.shape), {"quant_method": "bitsandbytes", "load_in_4bit": True})


def bitsandbytes_int8(weight):
    largest = abs(weight).max(1).astype("f4")
    codes = np.round(weight * 127 / largest[:, None])
    parts = {"weight": codes.astype("i1"), "SCB": largest, "weight_format": np.array(0, "u1")}
    return Stored(parts, codes * largest[:, None] / 127, {"quant_method": "bitsandbytes", "load_in_8bit": True})


def torchao(weight, kind, group=None):
    blocks = Blocks(weight, 1, group)
    if kind == "Float8Tensor":
        codes, scales, values = to_fp8(weight, blocks, "f4")
        parts = {"qdata": codes, "scale": scales}
    else:
        codes, scales, zeros, values = to_integers(weight, blocks, 8, False, "f4")
        parts = {"qdata": (codes - 128).astype("i1"), "scale": scales, "zero_point": (zeros - 128).astype("i1")}
    about = {"_type": kind, "_data": {"block_size": [1, group or weight.shape[1]]}, "_tensor_data_names": list(parts)}
    parts = {f"_weight_{name}": part for name, part in parts.items()}
    return Stored(parts, values, {"quant_method": "torchao"}, {"weight": json.dumps(about)})


MATRIX, RAGGED, STACK = (96, 256), (75, 203), (3, 64, 128)

# The quantiser, and the shape of a weight for it.
LAYOUTS = {
    **{f"ct-int{bits}": (partial(compressed_packed, bits=bits), MATRIX) for bits in range(2, 9)},
    **{
        f"ct-int{bits}-zeros": (partial(compressed_packed, bits=bits, symmetric=False), RAGGED)
        for bits in (2, 3, 4, 7, 8)
    },
    **{
        f"ct-int{bits}-whole-words": (partial(compressed_packed, bits=bits, symmetric=False, whole_words=True), MATRIX)
        for bits in (3, 5, 6, 7)
    },
    "ct-int4-rows": (partial(compressed_packed, group=None, symmetric=False), RAGGED),
    "ct-int4-reordered": (partial(compressed_packed, symmetric=False, reorder=True), MATRIX),
    "ct-int4-stack": (partial(compressed_packed, symmetric=False), STACK),
    "ct-bytes": (compressed_int8, RAGGED),
    "ct-bytes-zeros": (partial(compressed_int8, block=(1, 64), symmetric=False), MATRIX),
    "ct-bytes-int4": (partial(compressed_int8, block=(1, 64), bits=4), MATRIX),
    "ct-fp8-tensor": (partial(compressed_fp8, block=(None, None)), MATRIX),
    "ct-fp8-rows": (partial(compressed_fp8, block=(1, None)), RAGGED),
    "ct-fp8-tiles": (partial(compressed_fp8, block=(64, 128)), RAGGED),
    "ct-mxfp8": (compressed_mxfp8, MATRIX),
    "ct-mxfp4": (compressed_mxfp4, MATRIX),
    "ct-nvfp4": (compressed_nvfp4, MATRIX),
    "ct-nvfp4-stack": (compressed_nvfp4, STACK),
    "modelopt-nvfp4": (modelopt_nvfp4, MATRIX),
    "modelopt-fp8": (partial(scalar_fp8, name="weight_scale", config={"quant_algo": "FP8"}), MATRIX),
    "fp8-tiles": (tiled_fp8, RAGGED),
    # The shapes alone would give tiles of 48 x 96.
    "fp8-misleading-tiles": (partial(tiled_fp8, tile=(64, 128)), (96, 192)),
    "fp8-stack": (tiled_fp8, STACK),
    "fp8-ue8m0": (partial(tiled_fp8, scale_dtype=E8M0, powers=True), RAGGED),
    "fp8-powers-in-f32": (partial(tiled_fp8, powers=True), MATRIX),
    "fp8-scalar": (partial(scalar_fp8, name="weight_scale_inv", config={"quant_method": "fp8"}), MATRIX),
    "fp8-comfyui": (partial(scalar_fp8, name="scale_weight", dtype=E5M2), MATRIX),
    "fp8-mistral": (partial(scalar_fp8, name="qscale_weight"), MATRIX),
    "fp8-deepseek": (partial(tiled_fp8, scale_dtype=E8M0, powers=True, name="scale"), RAGGED),
    "fp4-experts": (partial(fp4_experts, name="weight_scale_inv"), MATRIX),
    "fp4-deepseek": (partial(fp4_experts, name="scale"), MATRIX),
    "gpt-oss": (gpt_oss, STACK),
    **{f"gptq-int{bits}": (partial(gptq, bits=bits), MATRIX) for bits in (2, 3, 4, 8)},
    **{f"gptq-int{bits}-zeros": (partial(gptq, bits=bits, symmetric=False), MATRIX) for bits in (2, 3, 4, 8)},
    **{f"gptq-in-{words}": (partial(gptq, symmetric=False, words=words), MATRIX) for words in ("i1", "i2", "i8")},
    "gptq-v2-int3": (partial(gptq, bits=3, symmetric=False, format="gptq_v2"), MATRIX),
    "gptq-v2-ragged": (partial(gptq, symmetric=False, format="gptq_v2"), RAGGED),
    "gptq-rows": (partial(gptq, group=None), MATRIX),
    "gptq-reordered": (partial(gptq, symmetric=False, reorder=True), MATRIX),
    "auto-round": (auto_round, MATRIX),
    "awq": (awq, MATRIX),
    **{f"mlx-int{bits}": (partial(mlx_affine, bits=bits), MATRIX) for bits in (2, 3, 4, 5, 6, 8)},
    "mlx-stack": (partial(mlx_affine, group=64), STACK),
    **{f"mlx-{mode}": (partial(mlx_floats, mode=mode), MATRIX) for mode in ("mxfp4", "nvfp4", "mxfp8")},
    "bnb-nf4": (bitsandbytes_4bit, MATRIX),
    "bnb-fp4-ragged": (partial(bitsandbytes_4bit, kind="fp4"), RAGGED),
    "bnb-nested": (partial(bitsandbytes_4bit, nested=True), MATRIX),
    "bnb-in-bf16": (partial(bitsandbytes_4bit, storage=BF16, size=128), MATRIX),
    "bnb-int8": (bitsandbytes_int8, RAGGED),
    "torchao-int8": (partial(torchao, kind="Int8Tensor", group=64), MATRIX),
    "torchao-fp8": (partial(torchao, kind="Float8Tensor"), RAGGED),
}
