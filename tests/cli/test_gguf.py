"""GGUF files that are put together here byte by byte, and the verdict on their quantised tensors."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest

F32, Q4_0, Q8_0, I16 = 0, 2, 8, 25
U16, U32, I32, STRING, ARRAY = 2, 4, 5, 8, 9


def text(value, order="<"):
    return struct.pack(f"{order}Q", len(value)) + value.encode()


def key(name, kind, value):
    return text(name) + struct.pack("<I", kind) + value


def gguf(tensors, keys=(), version=3, alignment=32, order="<"):
    """`tensors` maps names to a row-major shape, a type and bytes."""
    header = b"GGUF" + struct.pack(f"{order}IQQ", version, len(tensors), len(keys)) + b"".join(keys)
    data = b""
    for name, (shape, kind, stored) in tensors.items():
        header += text(name, order) + struct.pack(f"{order}I{len(shape)}QIQ", len(shape), *shape[::-1], kind, len(data))
        data += stored + bytes(-len(stored) % alignment)
    return header + bytes(-len(header) % alignment) + data


def write(content, name="model.gguf"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content)
    return name


def plain(values):
    return values.shape, F32, values.tobytes()


def q8_0(values, factor=1, rounding=np.rint):
    """`factor` multiplies the scales once the codes are chosen."""
    blocks = values.reshape(-1, 32)
    scales = np.abs(blocks).max(axis=1, keepdims=True) / 127
    codes = rounding(blocks / np.where(scales == 0, 1, scales)).astype("i1")
    return values.shape, Q8_0, np.hstack([(scales * factor).astype("f2").view("i1"), codes]).tobytes()


def q4_0(values, factor=1):
    blocks = values.reshape(-1, 32)
    scales = np.take_along_axis(blocks, np.abs(blocks).argmax(axis=1, keepdims=True), axis=1) / -8
    codes = np.clip(np.rint(blocks / np.where(scales == 0, 1, scales)) + 8, 0, 15).astype("u1")
    packed = codes[:, :16] | codes[:, 16:] << 4
    return values.shape, Q4_0, np.hstack([(scales * factor).astype("f2").view("u1"), packed]).tobytes()


def weights(seed=0, shape=(64, 256)):
    return (0.02 * np.random.default_rng(seed).standard_t(4, shape)).astype("f4")


def in_block(block, factor):
    factors = np.ones((64 * 8, 1))
    factors[block] = factor
    return factors


def judge(tolera, stored, truth, *arguments, keys=()):
    sides = write(gguf({"w": stored}, keys)), tolera.save("truth", {"w": truth})
    return tolera.parse(tolera("diff", *sides, "--json", *arguments))


def kinds(tensor):
    return [pattern["kind"] for pattern in tensor["patterns"]]


@pytest.mark.parametrize("version", [2, 3])
def test_shapes_are_row_major_behind_any_metadata(tolera, version):
    values = weights(shape=(2, 3, 5))
    words = struct.pack("<IQ", STRING, 30_000) + text("word") * 30_000
    keys = [key("a", ARRAY, struct.pack("<IQ", ARRAY, 2) + 2 * words), key("general.alignment", U32, b"\0\1\0\0")]
    tensors = {"b": plain(values[0, 0]), "a": plain(values), "none": plain(values[:0])}
    path = write(gguf(tensors, keys, version, alignment=256))
    truth = tolera.save("truth", {"a": values, "b": values[0, 0], "none": values[:0]})
    assert tolera("diff", path, truth, "--exact").returncode == 0


def test_big_endian(tolera):
    values = np.arange(6, dtype=">i2").reshape(2, 3)
    path = write(gguf({"w": (values.shape, I16, values.tobytes()), "q": q8_0(weights())}, order=">"))
    assert "Q8_0 is not supported in a big-endian file" in tolera("show", path).stderr
    assert tolera("diff", path, tolera.save("truth", {"w": values}), "--skip", "q").returncode == 0


def test_show_gives_encodings(tolera):
    path = write(gguf({"q": q4_0(weights()), "p": plain(weights())}))
    assert "Q4_0" in tolera("show", path).stdout
    tensors = json.loads(tolera("show", path, "--json").stdout)["tensors"]
    assert [(tensor["dtype"], tensor["encoding"]) for tensor in tensors] == [("f32", "Q4_0"), ("f32", None)]


ONE = {"w": ((8,), F32, bytes(32))}
HUGE = struct.pack("<Q", 1 << 62)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gguf(ONE, version=1), "version 1"),
        (gguf(ONE)[:-1], "truncated"),
        (gguf(ONE)[:30], "truncated"),
        (gguf(ONE) + bytes(32), "extra data"),
        (gguf({}), "no tensors"),
        (gguf(ONE)[:8] + HUGE + gguf(ONE)[16:], "more tensors than the limit"),
        (gguf(ONE, [HUGE]), "the limit is 65536"),
        (gguf(ONE, [key("a", ARRAY, struct.pack("<I", STRING) + HUGE)]), "truncated"),
        (gguf(ONE, [key("a", ARRAY, struct.pack("<IQ", ARRAY, 1) * 400)]), "limit of 256"),
        (gguf(ONE, [key("a", 13, b"")]), "13 is no type"),
        (gguf(ONE, [key("general.alignment", U32, bytes(4))]), "power of two"),
        (gguf({"w": ((1,) * 65, F32, bytes(4))}), "limit of 64"),
        (gguf({"w": ((16,), F32, bytes(32)), "x": ((8,), F32, bytes(32))}), "overlaps"),
        (gguf({"w": ((2, 16), Q8_0, bytes(34))}), "not whole blocks of Q8_0"),
        (gguf({"w": ((256,), 15, bytes(292))}), "its encoding Q8_K is not supported"),
        (gguf({"w": ((256,), 139, bytes(99))}), "type 139 is not supported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(tolera, content, cause):
    result = tolera("show", write(content))
    assert result.returncode == 2 and cause in result.stderr


def test_split_files(tolera):
    truth = {f"w{i}": weights(i) for i in range(3)}
    paths = []
    for part, (name, values) in enumerate(truth.items()):
        keys = [key("split.no", U16, struct.pack("<H", part)), key("split.count", U16, b"\3\0")]
        keys.append(key("split.tensors.count", I32, b"\3\0\0\0"))
        paths.append(write(gguf({name: q8_0(values)}, keys), f"split/m-0000{part + 1}-of-00003.gguf"))
    expected = tolera.save("truth", truth)
    for side in (paths[0], "split"):
        report = tolera.parse(tolera("diff", side, expected, "--json"))
        assert report["ok"] and [tensor["name"] for tensor in report["tensors"]] == list(truth)
    assert f"give the first, {paths[0]}" in tolera("show", paths[1]).stderr
    assert "-00001-of-00003.gguf" in tolera("show", write(Path(paths[0]).read_bytes())).stderr
    Path(paths[1]).rename(paths[2])
    assert f"{paths[1]} is missing" in tolera("show", "split").stderr
    Path(paths[2]).rename(paths[1])
    write(Path(paths[1]).read_bytes(), paths[2])
    assert "does not say that it is part 3" in tolera("show", paths[0]).stderr


@pytest.mark.parametrize("quantise", [q8_0, q4_0])
def test_a_right_quantisation_passes_on_either_side(tolera, quantise):
    report = judge(tolera, quantise(weights()), weights())
    (tensor,) = report["tensors"]
    assert report["ok"] and not report["caveats"] and tensor["criterion"] == "encoding"
    assert (tensor["actual"]["encoding"], tensor["expected"]["encoding"]) == (quantise.__name__.upper(), None)
    assert tolera("diff", "truth.npz", "model.gguf").returncode == 0
    assert "would not show" in tolera("diff", "model.gguf", "truth.npz").stdout
    assert tolera("diff", "model.gguf", "truth.npz", "--exact").returncode == 1
    assert "give a tolerance too" in tolera("diff", "model.gguf", "truth.npz", "--max-mismatch", "1").stderr


@pytest.mark.parametrize("quantise", [q8_0, q4_0])
@pytest.mark.parametrize("factor", [2, 0.5, 0, -1, np.inf])
def test_one_wrong_scale_is_located(tolera, quantise, factor):
    (tensor,) = judge(tolera, quantise(weights(), in_block(8 * 5 + 3, factor)), weights())["tensors"]
    assert not tensor["ok"] and tensor["patterns"][0]["ranges"] == [[5, 6], [96, 128]]
    assert tolera("diff", "truth.npz", "model.gguf").returncode == 1


def test_an_importance_matrix_excuses_a_few_shrunk_scales_only(tolera):
    keys = [key("quantize.imatrix.file", STRING, text("imatrix.gguf"))]
    for blocks, factor, ok in [
        (43, 0.4, True),
        (43, 1.5, True),
        (43, 2, False),
        (43, 0, False),
        (slice(40, 48), 0.4, False),
    ]:
        assert judge(tolera, q4_0(weights(), in_block(blocks, factor)), weights(), keys=keys)["ok"] == ok


def test_errors_all_over_the_tensor(tolera):
    assert not judge(tolera, q8_0(weights(), rounding=np.trunc), weights())["ok"]
    (tensor,) = judge(tolera, q8_0(weights(), 1.5), weights())["tensors"]
    assert tensor["patterns"][0]["factor"] == 1.5
    large = weights(shape=(1024, 256))
    report = judge(tolera, q4_0(large.clip(-0.05, 0.05), 1.06), large.clip(-0.05, 0.05))
    assert [gate["figure"] for gate in report["tensors"][0]["gates"] if not gate["ok"]] == ["bias"]


def test_noise_is_no_cause_and_hides_none(tolera):
    truth = weights(shape=(256, 256))
    interleaved = truth.reshape(4, 2, 32, 256).swapaxes(1, 2).reshape(256, 256)
    shuffled = np.random.default_rng(0).permutation(truth)
    noisy = truth + weights(1, truth.shape) / 3
    for values, found in [
        (interleaved, ["reordered"]),
        (shuffled, ["reordered"]),
        (truth.T, ["permuted"]),
        (noisy, []),
    ]:
        (tensor,) = judge(tolera, q4_0(values), truth)["tensors"]
        assert not tensor["ok"] and kinds(tensor) == found


def test_swapped_tensors_are_named(tolera):
    path = write(gguf({"a": q4_0(weights(0)), "b": q4_0(weights(2)), "c": q4_0(weights(1))}))
    truth = tolera.save("truth", {"a": weights(0), "b": weights(1), "c": weights(2)})
    tensors = tolera.parse(tolera("diff", path, truth, "--json"))["tensors"]
    assert [[pattern["name"] for pattern in tensor["patterns"]] for tensor in tensors] == [[], ["c"], ["b"]]


def test_two_encoded_sides(tolera):
    fine, coarse = write(gguf({"w": q8_0(weights())}), "fine.gguf"), write(gguf({"w": q4_0(weights())}), "coarse.gguf")
    doubled = write(gguf({"w": q4_0(weights(), in_block(9, 2))}), "doubled.gguf")
    nudged = write(gguf({"w": q4_0(weights(), in_block(9, 1.01))}), "nudged.gguf")
    for *arguments, code in [
        (fine, coarse, 0),
        (coarse, fine, 0),
        (fine, doubled, 1),
        (coarse, coarse, 0),
        (nudged, coarse, 1),
        (nudged, coarse, "--noise", 0),
        (doubled, coarse, "--noise", 1),
        (doubled, coarse, "--noise", "--slack", "10", 0),
    ]:
        assert tolera("diff", *arguments).returncode == code, arguments


def test_two_encoded_sides_hide_no_shrinkage(tolera):
    other = write(gguf({"w": q4_0(weights() + weights(1) / 20)}), "other.gguf")
    for factor, code in [(1, 0), (0.92, 1)]:
        own = write(gguf({"w": q4_0(weights(), factor)}))
        assert tolera("diff", own, other, "--noise").returncode == code
        assert tolera("diff", other, own, "--noise").returncode == code


def test_a_mask_leaves_out_faults_but_not_the_scales(tolera):
    kept = np.abs(weights()) < 0.015
    kept[5] = False
    mask = tolera.save("mask", kept)
    assert judge(tolera, q4_0(weights(), in_block(43, 2)), weights(), "--mask", mask)["ok"]
    assert not judge(tolera, q4_0(weights(), in_block(53, 20)), weights(), "--mask", mask)["ok"]


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e300])
def test_a_truth_that_no_block_holds(tolera, value):
    truth = weights().astype("f8")
    truth[3, 3] = value
    assert not judge(tolera, q8_0(weights()), truth, "--equal-nan")["ok"]


@pytest.mark.parametrize(("shape", "order"), [((3, 96_000), "C"), ((1100, 1056), "F"), ((2, 3, 64), "F"), ((32,), "C")])
def test_blocks_stay_whole_in_any_layout(tolera, shape, order):
    truth = weights(shape=shape)
    assert judge(tolera, q8_0(truth), truth.copy(order))["ok"]
    factors = np.ones((truth.size // 32, 1))
    factors[-1] = 1.1
    assert not judge(tolera, q8_0(truth, factors), truth.copy(order))["ok"]


def q1_0(values):
    """The stored tensor, and what it stands for."""
    blocks = values.reshape(-1, 128)
    scales = np.abs(blocks).mean(axis=1, keepdims=True).astype("f2")
    stored = np.hstack([scales.view("u1"), np.packbits(blocks >= 0, axis=1, bitorder="little")])
    return (values.shape, 41, stored.tobytes()), np.where(blocks >= 0, scales, -scales)


def q2_0(values):
    blocks = values.reshape(-1, 64)
    scales = np.abs(blocks).max(axis=1, keepdims=True).astype("f2")
    codes = (np.rint(blocks / np.where(scales == 0, 1, scales)) + 1).astype("u1")
    packed = (codes.reshape(-1, 16, 4) << np.arange(0, 8, 2)).sum(axis=2).astype("u1")
    return (values.shape, 42, np.hstack([scales.view("u1"), packed]).tobytes()), (codes - 1.0) * scales


@pytest.mark.parametrize("quantise", [q1_0, q2_0])
def test_one_and_two_bits(tolera, quantise):
    for truth in weights(), np.random.default_rng(0).normal(size=(64, 256)).astype("f4"), np.sign(weights()):
        stored, values = quantise(truth)
        assert judge(tolera, stored, values.reshape(truth.shape), "--exact")["ok"]
        assert judge(tolera, stored, truth)["ok"]
        for wrong in -truth, truth[::-1], 3 * truth, 0 * truth:
            assert not judge(tolera, quantise(wrong)[0], truth)["ok"]


@pytest.mark.parametrize(("quantise", "least"), [(q1_0, 0), (q2_0, 0.4)])
def test_binary_and_ternary_models_have_no_noise(tolera, quantise, least):
    random = np.random.default_rng(0)
    signs = random.normal(size=(64, 256))
    truth = (np.sign(signs) * (abs(signs) > least) * random.uniform(0.01, 0.1, (64, 1))).astype("f4")
    assert judge(tolera, quantise(truth)[0], truth)["ok"]
    flipped, halved = truth.copy(), truth.copy()
    flipped[9, np.flatnonzero(truth[9])[0]] *= -1
    halved[9, :128] /= 2
    for wrong in 0.92 * truth, 1.08 * truth, truth / 3, flipped, halved:
        assert not judge(tolera, quantise(wrong)[0], truth)["ok"]


def test_only_leading_axes_of_size_one_may_be_dropped(tolera):
    truth = weights(shape=(2, 256))
    assert judge(tolera, plain(truth), truth[None, None], "--pair", "name")["ok"]
    assert judge(tolera, q8_0(truth), truth[None])["ok"]
    assert judge(tolera, plain(truth[0, :1]), truth[0, 0])["ok"]
    assert not judge(tolera, plain(truth), 2 * truth[None])["ok"]
    assert not judge(tolera, plain(truth), truth[:, None], "--pair", "name")["ok"]
    assert not tolera.report({"w": truth}, {"w": truth[None]})["ok"]


@pytest.mark.parametrize("second", [[0.25], [0.25, 3]])
def test_nvfp4_has_a_second_scale_for_the_tensor_or_each_expert(tolera, second):
    levels = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6, 0, -0.5, -1, -1.5, -2, -3, -4, -6], "f4")
    codes = np.random.default_rng(0).integers(0, 16, (2, 8, 4, 16), "u1")
    codes[..., 0] = 7
    scales_of_two = np.full((2, 8, 4), 0x40, "u1")
    blocks = np.concatenate([scales_of_two, (codes[..., :8] | codes[..., 8:] << 4).reshape(2, 8, 32)], axis=2)
    second = np.array(second, "f4")
    truth = tolera.save("truth", {"up.weight": 2 * levels[codes].reshape(2, 8, 64) * second[:, None, None]})
    weight = {"up.weight": ((2, 8, 64), 40, blocks.tobytes())}
    assert tolera("diff", write(gguf(weight | {"up.scale": plain(second)})), truth, "--exact").returncode == 0
    assert tolera("diff", write(gguf(weight | {"up.scale": plain(second)})), truth).returncode == 0
    assert tolera("diff", write(gguf(weight | {"up.scale": plain(2 * second)})), truth).returncode == 1
    assert tolera("diff", write(gguf(weight)), truth).returncode == 1
