"""MiniLM's published ONNX export, clean and with edited nodes, replayed on PyTorch with padding and no rename rule."""

import math
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx.helper import make_node
from replay_cases import Case
from replay_language import PROMPTS
from transformers import AutoModel, AutoTokenizer

import tolera

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
EXPORT = "Xenova/all-MiniLM-L6-v2"


def constant(value: float) -> Any:
    return onnx.numpy_helper.from_array(np.array(value, np.float32))


def set_constant(node_name: str, value: float, graph: Any) -> None:
    (node,) = (node for node in graph.node if node.name == node_name)
    node.attribute[0].t.CopyFrom(constant(value))


def tanh_for_erf(node_name: str, graph: Any) -> None:
    """GELU's usual approximation, in terms of the argument of erf."""
    (place,) = (place for place, node in enumerate(graph.node) if node.name == node_name)
    erf = graph.node.pop(place)
    nodes = [
        make_node("Constant", [], ["linear"], value=constant(2 / math.sqrt(math.pi))),
        make_node("Constant", [], ["cubic"], value=constant(4 * 0.044715 / math.sqrt(math.pi))),
        make_node("Mul", [erf.input[0], erf.input[0]], ["square"]),
        make_node("Mul", ["square", "cubic"], ["higher"]),
        make_node("Add", ["higher", "linear"], ["factor"]),
        make_node("Mul", ["factor", erf.input[0]], ["argument"]),
        make_node("Tanh", ["argument"], erf.output),
    ]
    for node in reversed(nodes):
        graph.node.insert(place, node)


def edits() -> Iterator[tuple[str, str | None, Callable[[Any], None]]]:
    """A name, the first module that it reaches, and the edit of the graph."""
    yield "clean", None, lambda _graph: None
    yield "epsilon 1e-5", "embeddings.LayerNorm", partial(set_constant, "/embeddings/LayerNorm/Constant_1", 1e-5)
    for number in (0, 2, 5):
        module, node = f"encoder.layer.{number}", f"/encoder/layer.{number}"
        activation = "intermediate/intermediate_act_fn"
        yield "tanh GELU", f"{module}.{activation.replace('/', '.')}", partial(tanh_for_erf, f"{node}/{activation}/Erf")
        for norm in ("attention/output/LayerNorm", "output/LayerNorm"):
            edit = partial(set_constant, f"{node}/{norm}/Constant_1", 1e-5)
            yield "epsilon 1e-5", f"{module}.{norm.replace('/', '.')}", edit
        for name, divisor in (("missing attention scale", 1), ("attention scale 10% too large", math.sqrt(32) / 1.1)):
            yield name, f"{module}.attention.self", partial(set_constant, f"{node}/attention/self/Constant_12", divisor)


def cases() -> Iterator[Case]:
    reference = AutoModel.from_pretrained(MODEL, add_pooling_layer=False)
    inputs = AutoTokenizer.from_pretrained(MODEL)(PROMPTS[:3], padding=True, return_tensors="pt")
    for name, module, edit in edits():
        model = onnx.load(hf_hub_download(EXPORT, "onnx/model.onnx"))
        edit(model.graph)
        with tempfile.TemporaryDirectory() as folder:
            onnx.save(model, path := Path(folder) / "model.onnx")
            recording = tolera.record_onnx(path, inputs)
        report = tolera.replay(reference, recording, kwargs=inputs, pair="content", mask=inputs["attention_mask"])
        yield Case(name, module, report)
