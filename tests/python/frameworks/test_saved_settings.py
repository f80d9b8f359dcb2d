"""Settings as their real writers save them: ONNX, TorchScript, exported programs, whole modules and transformers."""

import copy
import json

import numpy as np
import onnx
import pytest
import torch
import transformers
from files import report
from onnx import helper, numpy_helper
from torch import nn


def differing(actual, expected, *arguments):
    found = report(actual, expected, *arguments)
    assert found["ok"] == (found["settings"] == [])
    return [setting["name"] for setting in found["settings"]]


def node(op, inputs="x", output="y", **attributes):
    return helper.make_node(op, inputs.split(), [output], **attributes)


def constant(name, value):
    return node("Constant", "", name, value=numpy_helper.from_array(np.asarray(value)))


def saved_graph(path, *nodes, opset=21):
    graph = helper.make_graph(nodes, "g", [], [], [numpy_helper.from_array(np.ones(3, "f4"), "w")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)]), path)
    return path


@pytest.fixture
def graphs(tmp_path):
    return lambda actual, expected: (
        saved_graph(tmp_path / "a.onnx", *actual),
        saved_graph(tmp_path / "e.onnx", *expected),
    )


@pytest.mark.parametrize(
    "op, attribute, actual, expected",
    [
        ("LayerNormalization", "epsilon", 1e-5, 1e-6),
        ("LayerNormalization", "epsilon", None, 1e-3),
        ("Softmax", "axis", 0, None),
        ("Gemm", "transB", None, 1),
        ("Conv", "strides", [2, 2], None),
        ("Conv", "pads", [0, 0, 1, 1], [1, 1, 0, 0]),
        ("Resize", "mode", "nearest", "linear"),
        ("LSTM", "activations", ["Tanh", "Relu"], ["Relu", "Tanh"]),
        ("LinearRegressor", "intercepts", [0.5], [900.0]),
        ("Cast", "to", onnx.TensorProto.FLOAT, onnx.TensorProto.INT64),
    ],
)
def test_an_attribute_that_differs_fails(graphs, op, attribute, actual, expected):
    first, second = graphs([node(op, **{attribute: actual})], [node(op, **{attribute: expected})])
    assert differing(first, second) == differing(second, first) == [f"y.{attribute}"]
    assert differing(first, first) == differing(first, second, "--skip", f"*.{attribute}") == []


def test_a_default_may_be_written_out(graphs):
    """The defaults are those of the onnx package."""
    ops = (
        "ArgMax AveragePool BatchNormalization Conv ConvTranspose CumSum DepthToSpace Elu Flatten GRU Gather Gelu Gemm "
    )
    ops += (
        "GridSample HardSigmoid LRN LSTM LayerNormalization LeakyRelu MaxPool Pad ReduceMean Reshape Resize RoiAlign "
    )
    ops += "ScatterND Selu Shape Softmax Split TopK Trilu"
    bare, spelled = ([node(op, output=op) for op in ops.split()] for _ in range(2))
    for own in spelled:
        defaults = (each.default_value for each in onnx.defs.get_schema(own.op_type, 21).attributes.values())
        own.attribute.extend(default for default in defaults if default.type)
    assert differing(*graphs(bare, spelled)) == []
    assert differing(*graphs([node("Conv")], [node("Conv", strides=[1, 1], pads=[0] * 4, kernel_shape=[3, 3])])) == []


def test_a_default_is_that_of_its_opset(tmp_path):
    old, new = (saved_graph(tmp_path / f"{n}.onnx", node("Softmax", axis=1), opset=n) for n in (11, 13))
    bare = saved_graph(tmp_path / "bare.onnx", node("Softmax"), opset=11)
    assert (differing(old, bare), differing(new, bare)) == ([], ["y.axis"])


def test_a_float_type_is_storage(graphs):
    def nodes(dtype, code):
        return [constant("c", dtype(0.1)), node("Mul", "x c", "m"), node("Cast", "m", to=code)]

    assert (
        differing(*graphs(nodes(np.float16, onnx.TensorProto.FLOAT16), nodes(np.float32, onnx.TensorProto.FLOAT))) == []
    )


def test_graphs_that_are_wired_alike_pair_whatever_their_names(graphs):
    def nodes(prefix, op="Relu", factor=2.0):
        return [
            constant(prefix + "c", factor),
            node("Mul", f"x {prefix}c", prefix + "m"),
            node(op, prefix + "m", prefix + "y"),
        ]

    assert report(*graphs(nodes("a"), nodes("b")), "--strict")["ok"]
    assert differing(*graphs(nodes("a", factor=3.0), nodes("b"))) == ["ac"]
    assert report(*graphs(nodes("a", "Tanh"), nodes("b")))["settings"] == [
        {"name": "ay.op", "actual": "Tanh", "expected": "Relu"}
    ]


def test_other_graphs_pair_by_name_and_role(graphs):
    """A constant of one name that is used for something else has no partner."""
    short = [constant("c", 2.0), node("Mul", "x c", "m"), node("Elu", "m", alpha=0.5)]
    long = [constant("c", 0.0), node("Add", "x c", "s"), constant("d", 2.0), node("Mul", "s d", "m")]
    found = report(*graphs(short, [*long, node("Elu", "m", alpha=0.5)]))
    assert found["settings"] == [{"name": "operations.add", "actual": 0, "expected": 1}]
    assert ["1 in actual and 3 in expected" in caveat["text"] for caveat in found["caveats"]] == [True]
    assert differing(*graphs(short, [*long, node("Elu", "m", alpha=0.7)])) == ["y.alpha", "operations.add"]


GELU = [node("Div", "x w", "d"), node("Erf", "d", "e"), node("Add", "e w", "a"), node("Mul", "a x")]
SILU = [node("Sigmoid", output="s"), node("Mul", "x s")]
RELU = [node("Relu")]


@pytest.mark.parametrize(
    "first, second, operations",
    [
        (GELU, RELU, "erf relu"),
        (GELU, [node("Gelu", approximate="tanh")], "erf tanh"),
        (SILU, [node("Sigmoid")], "mul"),
        ([node("Relu", output="r"), node("Add", "x r")], RELU, "add"),
        ([node("Identity", output="i"), node("Identity", "i")], RELU, "relu"),
        (GELU, [node("Gelu")], ""),
        (SILU, [node("Swish")], ""),
        (GELU, [node("FastGelu", domain="com.microsoft")], ""),
        ([node("Cast", output="c", to=10), node("Relu", "c", "r"), node("Dropout", "r")], RELU, ""),
        (
            [node("Shape", output="s"), node("Mul", "s s", "m"), node("Relu", output="r"), node("Expand", "r m")],
            RELU,
            "",
        ),
    ],
)
def test_other_graphs_must_have_the_same_operations(graphs, first, second, operations):
    sides = graphs(first, second)
    assert differing(*sides) == differing(*sides[::-1]) == [f"operations.{op}" for op in operations.split()]
    assert differing(*sides, "--skip", "operations") == []


def test_allow_missing_excuses_a_missing_node_but_not_another_activation(graphs):
    assert differing(*graphs(SILU, [node("Sigmoid")]), "--allow-missing") == []
    assert differing(*graphs(SILU, RELU), "--allow-missing") == ["operations.relu", "operations.sigmoid"]


def test_the_same_nodes_must_feed_each_other_alike(graphs):
    def nodes(op, inputs):
        return [node("Relu", output="r"), node("Tanh", "r", "t"), node(op, inputs)]

    assert report(*graphs(nodes("Add", "t r"), nodes("Add", "t x")))["settings"] == [
        {"name": "y.inputs", "actual": ["t", "r"], "expected": ["t", "an input or a weight"]}
    ]
    assert differing(*graphs(nodes("Sub", "t r"), nodes("Sub", "r t"))) == ["y.inputs"]
    assert differing(*graphs(nodes("Add", "t r"), nodes("Add", "r t"))) == []
    assert not report(*graphs(nodes("Sub", "x w"), nodes("Sub", "w x")), "--strict")["ok"]


def test_a_name_that_only_counts_nodes_pairs_where_the_counts_agree(graphs):
    """With dynamic axes, PyTorch's exporter puts casts of shapes before those of values."""

    def nodes(*types, alpha=0.5):
        casts = [node("Cast", output=f"/attn/Cast_{n}_output_0", to=code) for n, code in enumerate(types)]
        return [*casts, node("Elu", casts[-1].output[0], "/mlp/Elu_output_0", alpha=alpha)]

    assert differing(*graphs(nodes(7, 1), nodes(1))) == []
    assert differing(*graphs(nodes(7, 1), nodes(1, alpha=0.7))) == ["/mlp/Elu_output_0.alpha"]


def test_subgraphs_count(graphs):
    def branching(alpha):
        branch = helper.make_graph([node("Elu", output="inner", alpha=alpha)], "b", [], [])
        return [node("If", then_branch=branch)]

    assert differing(*graphs(branching(0.5), branching(0.7))) == ["inner.alpha"]


class Block(nn.Module):
    def __init__(self, eps=1e-5, factor=0.5, dim=-1, approximate="none", act=nn.ReLU, stride=1):
        super().__init__()
        torch.manual_seed(0)
        self.conv = nn.Conv1d(2, 2, 1, stride=stride)
        self.first, self.second = nn.GroupNorm(1, 2), nn.GroupNorm(1, 2, eps=eps)
        self.gelu, self.act, self.softmax = nn.GELU(approximate), act(), nn.Softmax(dim)
        self.drop = nn.Softplus(beta=factor)

    def forward(self, x):
        return self.softmax(self.drop(self.act(self.gelu(self.second(self.first(self.conv(x)))))))


X = torch.ones(1, 2, 4)
WRITERS = {
    "whole": torch.save,
    "script": lambda model, path: torch.jit._script.script(model).save(path),
    "trace": lambda model, path: torch.jit._trace.trace(model, X).save(path),
    "export": lambda model, path: torch.export.save(torch.export.export(model, (X,)), path),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_the_constants_of_a_saved_model_count(tmp_path, writer):
    def saved(name, **changes):
        WRITERS[writer](Block(**changes).eval(), tmp_path / f"{name}.pt2")
        return tmp_path / f"{name}.pt2"

    expected = saved("expected")
    assert report(saved("again"), expected, "--strict")["ok"]
    for name, value in {
        "eps": 1e-3,
        "factor": 2.0,
        "dim": 1,
        "approximate": "tanh",
        "act": nn.Tanh,
        "stride": 2,
    }.items():
        assert differing(saved(name, **{name: value}), expected), name


class Plain(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.norm = nn.GroupNorm(1, 2)

    def forward(self, x):
        return self.norm(x)


class Activated(Plain):
    def forward(self, x):
        return nn.functional.relu(self.norm(x))


class Residual(Plain):
    def forward(self, x):
        return x + self.norm(x)


@pytest.mark.parametrize("writer", ["script", "trace", "export"])
@pytest.mark.parametrize("model, operation", [(Activated, "relu"), (Residual, "add")])
def test_a_step_that_a_saved_model_has_lost_fails(tmp_path, writer, model, operation):
    WRITERS[writer](Plain(), tmp_path / "a.pt2")
    WRITERS[writer](model(), tmp_path / "e.pt2")
    assert differing(tmp_path / "a.pt2", tmp_path / "e.pt2") == [f"operations.{operation}"]


def test_one_model_agrees_with_itself_in_every_form(tmp_path):
    for name, write in WRITERS.items():
        write(Block().eval(), tmp_path / f"{name}.pt2")
    for first in WRITERS:
        for second in WRITERS:
            assert differing(tmp_path / f"{first}.pt2", tmp_path / f"{second}.pt2") == [], (first, second)


WINDOWS = {"Qwen2": {"sliding_window": 4096, "use_sliding_window": False}, "Gemma3Text": {"sliding_window": 4096}}


@pytest.mark.parametrize("kind", ["Llama", "Qwen2", "Gemma3Text", "GPTNeoX"])
def test_transformers_may_respell_a_config(tmp_path, kind):
    """The old config has the spelling of transformers 4."""
    old = {"transformers_version": "4.40.0", "torch_dtype": "float32", "max_length": 99, "max_position_embeddings": 512}
    old |= {"rotary_emb_base": 5e5, "rotary_pct": 0.5} if kind == "GPTNeoX" else {"rope_theta": 5e5}
    old |= {"hidden_act": "gelu", "rms_norm_eps": 1e-6, "query_pre_attn_scalar": 64}
    old |= {"rope_scaling": {"rope_type": "yarn", "factor": 2.0}}
    make = getattr(transformers, f"{kind}Config")
    for name, config in {"new": old, "other": old | {"rope_scaling": None}}.items():
        make(**copy.deepcopy(config)).save_pretrained(tmp_path / name)
    (tmp_path / "old").mkdir()
    (tmp_path / "old/config.json").write_text(json.dumps(old | {"model_type": make.model_type} | WINDOWS.get(kind, {})))
    for folder in tmp_path.iterdir():
        np.savez(folder / "model.npz", w=np.ones(2))
    assert differing(tmp_path / "new", tmp_path / "old") == differing(tmp_path / "old", tmp_path / "new") == []
    assert "rope_scaling.factor" in differing(tmp_path / "other", tmp_path / "old")
