"""Writes files/ again with the real writers: pip install gguf jax ml_dtypes onnx safetensors torch torchao

The files are checked in, so the tests need none of these. Unless it says otherwise, a tensor counts 0, 1, 2, ...
"""

import argparse
import collections
import contextlib
import io
import pickle
import shutil
import zipfile
from pathlib import Path

import gguf
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import onnx
import safetensors.torch
import torch
import torch.distributed.checkpoint
import torchao.quantization

FILES = Path(__file__).parent / "files"
FLOAT8S = ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu"]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
COMMON = [*INTEGERS, "float16", "float32", "float64", "complex64"]


def counting(*shape, dtype="float32"):
    return np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)


def tensor(*shape):
    return torch.from_numpy(counting(*shape))


def write_numpy():
    np.save(FILES / "fortran.npy", np.asfortranarray(counting(2, 3, 4)))
    np.save(FILES / "bf16.npy", counting(4, dtype=ml_dtypes.bfloat16))
    powers = np.array([1, 2, 4])
    np.savez(FILES / "dtypes.npz", **{name: powers.astype(name) for name in [*COMMON, "complex128"]})
    layouts = {
        "z/fortran": np.asfortranarray(counting(2, 3)),
        "big.npy": counting(3, dtype=">i2"),
        "big complex": np.array([1 + 2j, 3 - 4j], dtype=">c8"),
        "权重": np.array(7.0),
        "empty": counting(0, 3),
        "mask": np.array([0, 255], dtype="uint8").view(bool),
    }
    np.savez(FILES / "stored.npz", **layouts)
    np.savez_compressed(FILES / "deflated.npz", **layouts)
    large = np.zeros(9 << 20, dtype="uint8")
    large[-1] = 7
    np.savez_compressed(FILES / "large.npz", mask=large)
    refused = {
        "object": np.array({"a": 1}),
        "string": np.array(["a"]),
        "structured": np.zeros(1, dtype=[("a", "f4")]),
        "long double": np.zeros(1, dtype=np.longdouble),
        "date": np.zeros(1, dtype="M8[s]"),
        "void": counting(2, dtype=ml_dtypes.float8_e4m3fn),
    }
    np.savez(FILES / "refused.npz", good=counting(2), **refused)


def write_dtypes():
    powers = {name: torch.tensor([1, 2, 4]).to(getattr(torch, name)) for name in [*COMMON, *FLOAT8S, "bfloat16"]}
    safetensors.torch.save_file(powers, FILES / "dtypes.safetensors", metadata={"format": "pt"})
    torch.save(powers, FILES / "dtypes.pt")


def write_checkpoints():
    base = tensor(3, 4)
    z = torch.tensor([1 + 2j, 3 - 4j])
    tagged = tensor(2)
    tagged.scale = tensor(1)
    tied = {"w": torch.nn.Parameter(tensor(2))}
    checkpoint = {
        "transposed": base.T,
        "sliced": base[1:, ::2],
        "expanded": base[0, :2].expand(2, 2),
        "conj": z.conj(),
        "neg": z.clone().conj().imag,
        "tagged": tagged,
        "model": collections.OrderedDict(a=tied, b=tied),
        "state": collections.defaultdict(list, {0: [tensor(1), (tensor(),)], (1, "x"): tensor(1)}),
        "array": np.asfortranarray(counting(2, 3, dtype="int16") * 100),
        "big": counting(2, dtype=">f4"),
        "permuted": counting(2, 2, 2).transpose(1, 0, 2),
        "bf16": counting(2, dtype=ml_dtypes.bfloat16),
        "none": counting(0),
        "extras": [argparse.Namespace(lr=0.1), {1, 2}, b"\xff", 2**80, np.float32(1), np.array(["a"]), base.shape],
    }
    checkpoint["cycle"] = checkpoint
    for protocol in 2, 5:
        torch.save(checkpoint, FILES / f"zip{protocol}.pt", pickle_protocol=protocol)
    for protocol in 2, 4:
        legacy = FILES / f"legacy{protocol}.pt"
        torch.save(checkpoint, legacy, pickle_protocol=protocol, _use_new_zipfile_serialization=False)
    with zipfile.ZipFile(FILES / "zip2.pt") as source, zipfile.ZipFile(FILES / "rezipped.pt", "w") as target:
        target.mkdir("zip2")
        for name in source.namelist():
            target.writestr(name, source.read(name), zipfile.ZIP_DEFLATED)
    torch.save(tensor(2), FILES / "bare.pt")


def write_big_endian():
    saved = io.BytesIO()
    torch.save({"w": tensor(3)}, saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(FILES / "big_endian.pt", "w") as target:
        changed = {"archive/byteorder": b"big", "archive/data/0": counting(3, dtype=">f4").tobytes()}
        for name in source.namelist():
            target.writestr(name, changed.get(name, source.read(name)))


def write_refused():
    refused = {
        "good": tensor(2),
        "sparse": tensor(2, 2).to_sparse(),
        "quantised": torch.quantize_per_tensor(tensor(2), 1, 0, torch.qint8),
        "meta": torch.empty(2, device="meta"),
        "module": torch.nn.Linear(1, 1),
        "namespace": argparse.Namespace(mean=counting(2)),
        "objects": np.array([counting(1), counting(2)], dtype=object),
        "masked": np.ma.array([1.0], mask=[True]),
        "set": {tensor(1)},
        "bits": torch.zeros(2, dtype=torch.uint8).view(torch.bits8),
        "huge": tensor(1).expand(2**32 + 1),
    }
    torch.save(refused, FILES / "refused.pt")
    torch.save({"a.b": tensor(1), "a": {"b": tensor(1)}}, FILES / "clash.pt")
    torch.save(argparse.Namespace(lr=0.1), FILES / "training_args.bin")
    (FILES / "plain.pkl").write_bytes(pickle.dumps({"w": counting(2)}))


def write_models():
    model = torch.nn.Linear(3, 2)
    model.load_state_dict({"weight": tensor(2, 3), "bias": tensor(2)})
    torch.save(model, FILES / "module1.pt", pickle_protocol=1)
    torch.jit._script.script(model).save(FILES / "script.pt")
    torch.export.save(torch.export.export(model, (tensor(3),)), FILES / "program.pt2")
    with contextlib.chdir(FILES):
        torch.distributed.checkpoint.save(model.state_dict(), checkpoint_id="distributed", no_dist=True)
    np.save(FILES / "dict.npy", {"w": counting(2)})
    # These hold the source code of the model, and paths to it.
    for name in "script.pt", "program.pt2":
        with zipfile.ZipFile(FILES / name) as source:
            members = {member: source.read(member) for member in source.namelist()}
        with zipfile.ZipFile(FILES / name, "w") as target:
            for member, content in members.items():
                target.writestr(member, b"" if "/code/" in member or "/models/" in member else content)


def write_gguf():
    """One block of every type, as counting bytes."""
    writer = gguf.GGUFWriter(FILES / "types.gguf", "llama")
    writer.add_custom_alignment(16)
    writer.add_array("nested", [["a"], ["b", "c"]])
    for kind, (_, size) in gguf.GGML_QUANT_SIZES.items():
        writer.add_tensor(kind.name, counting(1, size, dtype="uint8"), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_onnx():
    make, types = onnx.helper, onnx.TensorProto
    lone = onnx.numpy_helper.from_array(counting(2, 3), "raw")
    onnx.save_tensor(lone, FILES / "tensor.pb")
    lists = [make.make_tensor(name, getattr(types, name), [3], [0, 1, 2]) for name in ("FLOAT16", "INT4", "FLOAT6E2M3")]
    branch = make.make_graph([make.make_node("Constant", [], ["axes"], value_ints=[1])], "branch", [], [], [lone])
    nodes = [make.make_node("If", [], ["y"], then_branch=branch, weights=[0.0, 1.0])]
    onnx.save(make.make_model(make.make_graph(nodes, "main", [], [], [lone, *lists])), FILES / "model.onnx")


def write_quantised():
    """Each file has a weight w. That of the ONNX model counts in halves."""
    model = torch.nn.Linear(3, 2, bias=False)
    model.weight.data = tensor(2, 3)
    torchao.quantization.quantize_(model, torchao.quantization.Int8WeightOnlyConfig())
    torch.save({"w": model.state_dict()["weight"]}, FILES / "quantised.pt")
    arrays = {"w": jnp.arange(6.0).reshape(2, 3), "narrow": jnp.arange(3).astype(jnp.int4)}
    (FILES / "jax.pkl").write_bytes(pickle.dumps(arrays))

    make = onnx.helper
    parts = {"w_quantized": counting(2, 3, dtype="int8"), "half": np.float32(0.5), "zero": np.int8(0)}
    parts |= {"b_Q4": counting(2, 1, 8, dtype="uint8"), "b_scales": counting(2), "c": counting(2, 2, dtype="int8")}
    nodes = [
        make.make_node("DequantizeLinear", ["w_quantized", "half", "zero"], ["w"]),
        make.make_node(
            "MatMulNBits", ["x", "b_Q4", "b_scales"], ["y"], domain="com.microsoft", K=16, N=2, block_size=16
        ),
        make.make_node("MatMulInteger", ["x", "c", "zero", "zero"], ["sums"]),
        make.make_node("Mul", ["x_scale", "half"], ["both"]),
        make.make_node("Mul", ["sums", "both"], ["z"]),
    ]
    initialisers = [onnx.numpy_helper.from_array(np.asarray(part), name) for name, part in parts.items()]
    onnx.save(make.make_model(make.make_graph(nodes, "main", [], [], initialisers)), FILES / "quantised.onnx")


if __name__ == "__main__":
    shutil.rmtree(FILES, ignore_errors=True)
    FILES.mkdir()
    write_numpy()
    write_dtypes()
    write_checkpoints()
    write_big_endian()
    write_refused()
    write_models()
    write_gguf()
    write_onnx()
    write_quantised()
