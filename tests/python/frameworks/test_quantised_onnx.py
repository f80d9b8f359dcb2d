"""Models that ONNX Runtime has quantised. Running them tells what their weights are."""

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import helper, numpy_helper
from onnxruntime import quantization
from onnxruntime.quantization import QuantFormat, QuantType
from onnxruntime.quantization.matmul_nbits_quantizer import DefaultWeightOnlyQuantConfig, MatMulNBitsQuantizer

import tolera

RNG = np.random.default_rng(0)
# No block size divides 208.
WEIGHTS = {"w": RNG.normal(0, 0.02, (208, 96)).astype("f4"), "table": RNG.normal(0, 0.02, (40, 128)).astype("f4")}
FLOAT, INT64 = onnx.TensorProto.FLOAT, onnx.TensorProto.INT64


def model_of(nodes, inputs, outputs, weights):
    graph = helper.make_graph(
        nodes,
        "main",
        [helper.make_tensor_value_info(*each) for each in inputs],
        [helper.make_tensor_value_info(name, FLOAT, None) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in weights.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)


def plain_model():
    nodes = [helper.make_node("MatMul", ["x", "w"], ["y"], "a"), helper.make_node("Gather", ["table", "i"], ["z"], "b")]
    return model_of(nodes, [("x", FLOAT, [208, 208]), ("i", INT64, [40])], "yz", WEIGHTS)


def dynamic(**options):
    return lambda path: quantization.quantize_dynamic(plain_model(), path, **options)


def in_blocks(operations=("MatMul",), **options):
    def write(path):
        config = DefaultWeightOnlyQuantConfig(op_types_to_quantize=operations, **{"block_size": 32} | options)
        quantiser = MatMulNBitsQuantizer(plain_model(), bits=config.bits, algo_config=config)
        quantiser.process()
        onnx.save(quantiser.model.model, path)

    return write


WRITERS = {
    "dynamic": dynamic(),
    "dynamic by channel": dynamic(per_channel=True),
    "dynamic u8": dynamic(per_channel=True, weight_type=QuantType.QUInt8),
    "dynamic, 7 bits": dynamic(per_channel=True, reduce_range=True),
    "dynamic u8, 7 bits": dynamic(reduce_range=True, weight_type=QuantType.QUInt8),
    "nbits": in_blocks(),
    "nbits symmetric": in_blocks(is_symmetric=True, block_size=64),
    "nbits 8": in_blocks(bits=8),
    "nbits 2": in_blocks(bits=2),
    "gather": in_blocks(("MatMul", "Gather")),
    "gather symmetric": in_blocks(("MatMul", "Gather"), is_symmetric=True),
    "qdq": in_blocks(quant_format=QuantFormat.QDQ),
    "qdq symmetric": in_blocks(quant_format=QuantFormat.QDQ, is_symmetric=True),
}


def run_unoptimised(path, inputs):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(path, options).run(None, inputs)


def weights_as_run(path):
    return dict(zip(WEIGHTS, run_unoptimised(path, {"x": np.eye(208, dtype="f4"), "i": np.arange(40)}), strict=True))


def change_initialiser(path, is_chosen, change):
    model = onnx.load(path)
    tensor = next(each for each in model.graph.initializer if is_chosen(each.name))
    tensor.CopyFrom(numpy_helper.from_array(np.asarray(change(numpy_helper.to_array(tensor))), tensor.name))
    onnx.save(model, path.with_name("changed.onnx"))
    return path.with_name("changed.onnx")


def failing(report):
    return [tensor.name for tensor in report.tensors if not tensor.ok]


def is_scale_of_w(name):
    return name.startswith("w_") and "scale" in name


@pytest.mark.parametrize("writer", WRITERS)
def test_weights_are_decoded_as_they_are_run_and_judged_by_their_encoding(tmp_path, writer):
    WRITERS[writer](path := tmp_path / "model.onnx")
    tolera.assert_close(path, weights_as_run(path), rtol=1e-6, atol=1e-8)
    tolera.assert_close(path, WEIGHTS)
    assert failing(tolera.compare(change_initialiser(path, is_scale_of_w, lambda scale: 2 * scale), WEIGHTS)) == ["w"]


def test_two_models_that_are_quantised_alike_are_compared_as_stored(tmp_path):
    WRITERS["nbits"](path := tmp_path / "model.onnx")
    changed = change_initialiser(path, is_scale_of_w, lambda scale: scale * np.float32(1.001))
    assert failing(tolera.diff(changed, path)) == ["w_scales"]


@pytest.mark.parametrize("writer", ["dynamic by channel", "nbits", "qdq"])
@pytest.mark.parametrize(
    ("change", "fault"), [(lambda scale: scale[:-1], "has the shape"), (lambda scale: scale * np.nan, "is NaN")]
)
def test_a_faulty_scale_is_the_fault_of_its_weight(tmp_path, writer, change, fault):
    WRITERS[writer](path := tmp_path / "model.onnx")
    report = tolera.compare(change_initialiser(path, is_scale_of_w, change), WEIGHTS)
    assert failing(report) == ["w"]
    assert fault in next(tensor.fault for tensor in report.tensors if not tensor.ok)


@pytest.mark.parametrize("has_zeros", [False, True])
def test_a_gather_of_packed_bytes(tmp_path, has_zeros):
    parts = {"table_Q4": RNG.integers(0, 256, (40, 64), "u1"), "scales": RNG.random((40, 4), "f4")}
    parts |= {"zeros": RNG.integers(0, 256, (40, 2), "u1")} if has_zeros else {}
    inputs = ["table_Q4", "i", *list(parts)[1:]]
    node = helper.make_node("GatherBlockQuantized", inputs, ["z"], domain="com.microsoft", block_size=32, bits=4)
    model = model_of([node], [("i", INT64, [40])], "z", parts)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    onnx.save(model, path := tmp_path / "model.onnx")
    tolera.assert_close(path, {"table": run_unoptimised(path, {"i": np.arange(40)})[0]}, rtol=1e-6)


class Samples(quantization.CalibrationDataReader):
    def __init__(self):
        self.samples = iter([{"x": RNG.normal(size=(1, 8, 6, 6)).astype("f4")}])

    def get_next(self):
        return next(self.samples, None)


@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("form", [QuantFormat.QDQ, QuantFormat.QOperator])
def test_a_statically_quantised_model_agrees_with_its_weights(tmp_path, form, per_channel):
    shapes = {"kernel": (16, 8, 3, 3), "bias": (16,), "gain": (), "head": (24, 256), "head_bias": (24,)}
    weights = {name: np.asarray(RNG.normal(0.02, 0.1, shape), "f4") for name, shape in shapes.items()}
    nodes = [
        helper.make_node("Conv", ["x", "kernel", "bias"], ["c"], "conv"),
        helper.make_node("Mul", ["c", "gain"], ["m"], "mul"),
        helper.make_node("Flatten", ["m"], ["f"], "flatten"),
        helper.make_node("Gemm", ["f", "head", "head_bias"], ["y"], "gemm", transB=1),
    ]
    model, path = model_of(nodes, [("x", FLOAT, [1, 8, 6, 6])], "y", weights), tmp_path / "model.onnx"
    quantization.quantize_static(model, path, Samples(), quant_format=form, per_channel=per_channel)
    tolera.assert_close(path, weights)
    for name, weight in weights.items():
        assert failing(tolera.compare(path, weights | {name: weight * np.float32(1.1)})) == [name]
