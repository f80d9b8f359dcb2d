"""ONNX files, written by the onnx package."""

import numpy as np
import onnx
import pytest
from files import assert_holds, failing, refusal, report, run
from onnx import TensorProto, helper, numpy_helper

NUMBER_TYPES = sorted(set(TensorProto.DataType.values()) - {TensorProto.UNDEFINED, TensorProto.STRING})


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def graph(arrays, nodes=(), **options):
    tensors = [a if isinstance(a, TensorProto) else numpy_helper.from_array(a, name) for name, a in arrays.items()]
    return helper.make_graph(nodes, "graph", [], [], tensors, **options)


def save(path, arrays, nodes=(), functions=(), **options):
    onnx.save(helper.make_model(graph(arrays, nodes), functions=functions), path, format="protobuf", **options)
    return path


def constant(name, value):
    return helper.make_node("Constant", [], [name], value=numpy_helper.from_array(np.asarray(value)))


def widened(array):
    return array if array.dtype.kind in "biuc" or array.dtype == np.float64 else array.astype(np.float32)


@pytest.mark.parametrize("storage", ["raw", "list", "external"])
def test_every_type_reads_as_onnx_reads_it(storage):
    random = np.random.default_rng(0)
    tensors = {}
    for number in NUMBER_TYPES:
        dtype = helper.tensor_dtype_to_np_dtype(number)
        for shape in (), (0, 2), (1, 2), (3, 5), (2, 8):
            name = f"{TensorProto.DataType.Name(number)}{list(shape)}"
            if dtype.kind in "iu":
                values = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
            elif number == TensorProto.FLOAT8E8M0:
                values = np.asarray(2.0 ** random.integers(-5, 5, shape)).astype(dtype)
            else:
                values = np.asarray(random.uniform(-6, 6, shape)).astype(dtype)
            if dtype.kind == "c":
                values = np.asarray(values * (1 + 2j))
            if storage == "list":
                tensors[name] = helper.make_tensor(name, number, shape, values)
            else:
                tensors[name] = numpy_helper.from_array(values, name)
    expected = {name: widened(numpy_helper.to_array(tensor)) for name, tensor in tensors.items()}
    save("model.onnx", tensors, save_as_external_data=storage == "external", size_threshold=0)
    assert_holds("model.onnx", expected)


def test_a_long_list_is_read_through_a_temporary_file():
    ids = np.random.default_rng(0).integers(-(2**40), 2**40, 1_100_000)
    assert_holds(save("model", {"ids": helper.make_tensor("ids", TensorProto.INT64, ids.shape, ids)}), {"ids": ids})


def test_subgraphs_functions_and_attributes_are_searched():
    w, a, b, c, d, e = (noise(2, 3, seed=seed) for seed in range(6))
    branches = {"then_branch": graph({"w": a, "own": c}), "else_branch": graph({"w": b}, [constant("inner", d)])}
    nodes = [
        helper.make_node("If", ["x"], ["y"], **branches),
        helper.make_node("LinearRegressor", ["y"], ["z"], coefficients=[0.5, 1.5], targets=1),
        helper.make_node("Constant", [], ["floats"], value_floats=[1.0, 2.0]),
        helper.make_node("Constant", [], ["ints"], value_ints=range(-5, 15)),
        helper.make_node("Custom", [], ["v"], tables=[numpy_helper.from_array(a), numpy_helper.from_array(b)]),
    ]
    function = helper.make_function("local", "Block", [], [], [constant("w", e)], [])
    expected = {"w": w, "y.then_branch/w": a, "y.else_branch/w": b, "own": c, "inner": d, "local.Block/w": e}
    expected |= {
        "z.coefficients": [0.5, 1.5],
        "floats": [1, 2],
        "ints": range(-5, 15),
        "v.tables.0": a,
        "v.tables.1": b,
    }
    assert_holds(save("model.onnx", {"w": w}, nodes, [function]), expected)


def test_constants_count_between_graphs_and_need_no_partner_elsewhere():
    weights = {"w": noise(2, 3)}
    save("a.onnx", weights, [constant("table", noise(4)), constant("eps", 1e-5), constant("shape", [1, -1])])
    save("b.onnx", weights, [constant("table", -noise(4)), constant("eps", 1e-6), constant("shape", [1, -1])])
    assert failing("a.onnx", "b.onnx") == ["table"]
    assert report("a.onnx", "b.onnx")["settings"] == [{"name": "eps", "actual": 1e-5, "expected": 1e-6}]
    save("c.onnx", weights, [constant("other", noise(4))])
    assert failing("a.onnx", "c.onnx") == ["table", "other"]

    against_weights = assert_holds("a.onnx", weights, "--strict")
    assert against_weights["ok"]
    assert against_weights["hints"] == ["not compared, as only actual has the constants of an ONNX graph: 'table'"]
    save("only constants.onnx", {}, [constant("w", weights["w"]), constant("v", noise(4))])
    np.savez("weights", **weights)
    assert failing("only constants.onnx", "weights.npz") == ["v"]


def test_sparse_and_string_tensors_are_named():
    values = numpy_helper.from_array(noise(2), "sparse")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.array([0, 3])), [2, 2])
    arrays = {"w": noise(2), "words": np.array(["a"], dtype=object)}
    onnx.save(helper.make_model(graph(arrays, sparse_initializer=[sparse])), "model.onnx")
    assert "'words': it is a tensor of strings" in refusal("model.onnx")
    assert "'sparse': it is a sparse tensor" in refusal("model.onnx")
    assert failing("model.onnx", "model.onnx", "--skip", "words", "--skip", "sparse") == []


@pytest.mark.parametrize("name", ["output_0.pb", "output"])
def test_a_lone_tensor_is_nameless(name):
    onnx.save_tensor(numpy_helper.from_array(noise(3, 4), "logits"), name, format="protobuf")
    np.save("same", noise(3, 4))
    np.save("other", noise(3, 4, seed=1))
    assert (failing(name, "same.npy"), failing(name, "other.npy")) == ([], [""])


@pytest.mark.parametrize("one_file", [True, False])
def test_a_folder_lists_external_data_once(tmp_path, one_file):
    arrays = {"a": noise(40, 40), "b": noise(50, 50)}
    (tmp_path / "model").mkdir()
    save("model/model.onnx", arrays, save_as_external_data=True, all_tensors_to_one_file=one_file)
    assert assert_holds("model", arrays)["passed_over"] == []


def save_with_data_at(path, location):
    tensor = numpy_helper.from_array(noise(8), "w")
    onnx.external_data_helper.set_external_data(tensor, location)
    tensor.ClearField("raw_data")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(helper.make_model(graph({"w": tensor})).SerializeToString())
    return path


def test_external_data_stays_inside_the_folder(tmp_path):
    noise(8).tofile("outside")
    model = tmp_path / "model/model.onnx"
    for location in "../outside", "sub/../../outside", str(tmp_path / "outside"):
        assert "lies outside the folder" in refusal(save_with_data_at(model, location))
    (model.parent / "link").symlink_to("../outside")
    (model.parent / "up").symlink_to("..")
    for location in "link", "up/outside":
        assert "outside the folder; copy" in refusal(save_with_data_at(model, location))


def test_a_hugging_face_cache_is_read(tmp_path):
    save_with_data_at(tmp_path / "blobs/1", "model.onnx_data")
    noise(8).tofile("blobs/2")
    snapshot = tmp_path / "snapshots/main/onnx"
    snapshot.mkdir(parents=True)
    (snapshot / "model.onnx").symlink_to("../../../blobs/1")
    (snapshot / "model.onnx_data").symlink_to("../../../blobs/2")
    assert_holds(snapshot, {"w": noise(8)})
    assert_holds(snapshot / "model.onnx", {"w": noise(8)})


def test_bad_external_data_is_named(tmp_path):
    model = save_with_data_at(tmp_path / "model.onnx", "data")
    assert "data is missing" in refusal(model)
    noise(7).tofile("data")
    assert "'data' is truncated" in refusal(model)
    (tmp_path / "data").write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 32\n")
    assert "Git LFS pointer" in refusal(model)


def test_a_truncated_model_is_called_that(tmp_path):
    whole = (tmp_path / save("model.onnx", {"w": noise(30, 30)})).read_bytes()
    for size in 2, 20, len(whole) // 2, len(whole) - 1:
        (tmp_path / "model.onnx").write_bytes(whole[:size])
        assert "truncated" in refusal("model.onnx")


def test_raw_data_that_starts_like_onnx_stays_raw(tmp_path):
    for data in b"\x08\x01\x10\x01", b"\x08\x07\x3a\x00", b"\x08" * 100:
        (tmp_path / "ids.bin").write_bytes(data)
        np.save("ids", np.frombuffer(data, np.uint8))
        assert run("diff", "ids.bin", "ids.npy", "--dtype", "u8").returncode == 0
