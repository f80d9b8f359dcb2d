"""Bugs that people have are planted with NumPy. Each must get its pattern and no other, with noise and without."""

import re

import numpy as np
import pytest
from ml_dtypes import bfloat16

import tolera


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


# Each gives actual and expected as they are stored.
STORAGES = {
    "f32": lambda a, e: (a.astype(np.float32), e),
    "bf16": lambda a, e: (a.astype(bfloat16), e.astype(bfloat16)),
    "noisy f32": lambda a, e: ((a * (1 + 0.002 * normal(*a.shape, seed=8))).astype(np.float32), e),
    "noisy bf16": lambda a, e: ((a + 0.002 * e.std() * normal(*a.shape, seed=9)).astype(bfloat16), e),
    "both bf16": lambda a, e: ((a * (1 + 0.002 * normal(*a.shape, seed=8))).astype(bfloat16), e.astype(bfloat16)),
    "strided": lambda a, e: (np.asfortranarray(a.astype(np.float16)), e),
}
CRITERIA = [{}, {"exact": True}, {"noise": True}, {"max_rel_l2": 0.01}, {"rtol": 1e-3, "atol": 1e-4}]
everywhere = pytest.mark.parametrize("storage", STORAGES)


def patterns_of(actual, expected, **options):
    report = tolera.compare(actual, expected, **options)
    assert not report.ok
    return report.tensors[0].patterns


def kinds_of(actual, expected, **options):
    return [pattern.kind for pattern in patterns_of(actual, expected, **options)]


def assert_named(actual, expected, storage, **keys):
    """Returns the pattern's text."""
    for options in CRITERIA:
        patterns = patterns_of(*STORAGES[storage](actual, expected), **options)
        found = [{key: pattern.get(key) for key in keys} for pattern in patterns if pattern.kind != "constant"]
        assert found == [keys], (options, [pattern.text for pattern in patterns])
    return patterns[0].text


ORDERS = {
    "Q and K": ((576, 40), 0, np.arange(576).reshape(9, 2, 32).swapaxes(1, 2).ravel()),
    "halves": ((8, 3, 20), 2, np.roll(np.arange(20), 10)),
    "fused QKV": ((24, 96), 1, np.arange(96).reshape(4, 3, 8).swapaxes(0, 1).ravel()),
    "K before Q": ((120, 16), 0, np.r_[40:80, 0:40, 80:120]),
    "a bias with V first": ((192,), 0, np.r_[128:192, 0:128]),
    "pairs": ((1001,), 0, np.minimum(np.arange(1001) ^ 1, 1000)),
    "lanes": ((6, 64), 1, np.arange(64).reshape(8, 8)[:, ::-1].ravel()),
    "two rows": ((2, 50, 32), 1, np.r_[0:7, 30, 8:30, 7, 31:50]),
    "far roll": ((200, 24), 0, np.roll(np.arange(200), 70)),
    "one head for all": ((2, 6, 10, 8), 1, np.zeros(6, int)),
}


@everywhere
@pytest.mark.parametrize("order", ORDERS)
def test_a_reordering_comes_with_its_expression(order, storage):
    shape, axis, indices = ORDERS[order]
    expected = normal(*shape)
    actual = expected.take(indices, axis)
    text = assert_named(actual, expected, storage, kind="reordered", axis=axis)
    expression = re.search(r"actual is (.*?)(, apart from \w+)? \([^(]*\?\)$", text)[1]
    assert np.array_equal(eval(expression, {**vars(np), "expected": expected}), actual)


@everywhere
@pytest.mark.parametrize("axis", [0, 1])
def test_any_order_is_found(axis, storage):
    expected = normal(300, 70)
    actual = np.random.default_rng(1).permutation(expected, axis=axis)
    assert_named(actual, expected, storage, kind="reordered", axis=axis)


def test_the_rows_of_a_large_table_are_matched():
    expected = normal(5000, 24)
    assert_named(np.random.default_rng(1).permutation(expected), expected, "noisy bf16", kind="reordered", axis=0)


@pytest.mark.parametrize("dtype", [np.int8, np.uint64, np.complex64, bool])
def test_moves_are_found_in_any_dtype(dtype):
    values = np.abs(20 * normal(24, 32))
    expected = (values > 15 if dtype is bool else values * (1 + 2j) if dtype is np.complex64 else values).astype(dtype)
    assert kinds_of(expected[:, ::-1], expected) == ["reversed"]
    assert kinds_of(expected[:, np.arange(32) ^ 1], expected) == ["reordered"]
    assert kinds_of(np.random.default_rng(1).permutation(expected), expected) == ["reordered"]
    assert kinds_of(expected.ravel(), expected) == ["reshaped"]


@pytest.mark.parametrize("scale", [1e-200, 1e-25, 1e25, 1e200])
def test_an_order_is_found_at_any_magnitude(scale):
    expected = scale * normal(40, 24).astype(np.float64)
    for order in np.arange(40) ^ 1, np.random.default_rng(1).permutation(40):
        assert kinds_of(expected[order], expected, exact=True) == ["reordered"]


def test_a_shuffle_is_found_among_many_equal_rows():
    expected = normal(3000, 24) * (np.arange(3000) % 3 == 0)[:, None]
    assert kinds_of(np.random.default_rng(1).permutation(expected), expected) == ["reordered"]


@everywhere
def test_the_order_of_many_equal_axes_is_found_under_noise(storage):
    expected = normal(*[3] * 8)
    axes = np.random.default_rng(1).permutation(8)
    assert_named(expected.transpose(axes), expected, storage, kind="permuted", axes=np.argsort(axes).tolist())


def test_grouped_heads_are_tiled_for_repeated():
    heads = normal(2, 16, 8)
    (pattern,) = patterns_of(np.tile(heads, (3, 1, 1)), np.repeat(heads, 3, 0))
    assert "tiled where expected is repeated" in pattern.text


def test_pairs_are_found_along_a_very_long_axis():
    expected = normal(300_000)
    assert kinds_of(expected[np.arange(300_000) ^ 1], expected) == ["reordered"]


@everywhere
@pytest.mark.parametrize(
    ("shape", "axes"), [((1, 3, 9, 11), [1]), ((9, 11, 3), [2]), ((8, 4, 3, 3), [2, 3]), ((99,), [0])]
)
def test_reversed(shape, axes, storage):
    expected = normal(*shape)
    text = assert_named(np.flip(expected, axes), expected, storage, kind="reversed", axes=axes)
    assert ("BGR" in text, "convolution" in text) == ([shape[axis] for axis in axes] == [3], axes == [2, 3])


@everywhere
@pytest.mark.parametrize("factors", [(6, 1, 1), (1, 20, 1), (1, 1, 32), (6, 20, 1), (6, 1, 32)])
def test_slice_scaled(factors, storage):
    expected = normal(6, 20, 32)
    axes = [axis for axis, size in enumerate(factors) if size > 1]
    assert_named(expected * np.exp(normal(*factors, seed=1) / 2), expected, storage, kind="slice_scaled", axes=axes)


def rope(x, first, second):
    angles = np.arange(x.shape[-2])[:, None] * 1e4 ** -np.linspace(0, 1, x.shape[-1] // 2, endpoint=False)
    turned = np.empty_like(x)
    turned[..., first] = x[..., first] * np.cos(angles) - x[..., second] * np.sin(angles)
    turned[..., second] = x[..., first] * np.sin(angles) + x[..., second] * np.cos(angles)
    return turned


@everywhere
@pytest.mark.parametrize("shape", [(2, 4, 24, 16), (40, 128)])
def test_the_other_rope_is_rotated(shape, storage):
    x, half = normal(*shape), shape[-1] // 2
    assert_named(rope(x, np.s_[::2], np.s_[1::2]), rope(x, np.s_[:half], np.s_[half:]), storage, kind="rotated")


def test_rows_that_keep_their_norm_for_another_reason_are_not_rotated():
    x, y = normal(64, 32), normal(64, 32, seed=1)
    unit_x, unit_y = (z / np.linalg.norm(z, axis=-1, keepdims=True) for z in (x, y))
    assert kinds_of(unit_x, unit_y) == []
    assert kinds_of(np.sort(x), x) == []
    assert kinds_of(x * np.sign(y), x) == []


@everywhere
@pytest.mark.parametrize("shape", [(64, 8), (64, 32), (16, 512)])
@pytest.mark.parametrize("power", [1, 5])
@pytest.mark.parametrize("share", [0.02, 0.5])
def test_signs_and_places_are_no_rotation(share, power, shape, storage):
    for seed in range(5):
        expected, rng = normal(*shape, seed=seed) ** power, np.random.default_rng(seed)
        flipped = np.where(rng.random(shape) < share, -expected, expected)
        for actual in flipped, rng.permuted(flipped, axis=1):
            assert "rotated" not in kinds_of(*STORAGES[storage](actual, expected), exact=True)


def test_flipped_signs_after_a_slightly_other_rope_are_no_rotation():
    x = normal(40, 64)
    expected = rope(x, np.s_[:32], np.s_[32:])
    nearly = expected + 1e-3 * np.c_[-expected[:, 32:], expected[:, :32]]
    assert kinds_of(nearly * np.sign(normal(40, 64, seed=1)), expected) == []


def test_rope_is_guessed_only_of_a_rotation_that_looks_like_it():
    x = normal(40, 64)
    expected = rope(x, np.s_[:32], np.s_[32:])
    one_position_on = rope(np.r_[x[:1], x], np.s_[:32], np.s_[32:])[1:]
    any_rotation = expected @ np.linalg.qr(normal(64, 64, seed=1))[0]
    for actual, is_rope in (rope(x, np.s_[::2], np.s_[1::2]), True), (one_position_on, True), (any_rotation, False):
        (pattern,) = patterns_of(actual, expected)
        assert (pattern.kind, "RoPE" in pattern.text) == ("rotated", is_rope)


@everywhere
def test_the_channels_that_a_rope_turns_most_are_no_place(storage):
    x = normal(2, 41, 64)
    expected = rope(x[:, 1:], np.s_[:32], np.s_[32:])
    actual = rope(x, np.s_[:32], np.s_[32:])[:, 1:]
    assert_named(actual, expected, storage, kind="rotated")
    actual[0] = expected[0]
    for options in CRITERIA:
        cause, *places = patterns_of(*STORAGES[storage](actual, expected), **options)
        assert cause.kind == "rotated"
        # Only a budget lets enough channels of so small a turn stand out from noise that fails a tolerance too.
        assert len(places) == (0 if storage == "noisy bf16" and options and "noise" not in options else 1)
        assert all(box[0] == [1, 2] for place in places for box in place.get("boxes") or [place.ranges])


PARTIAL_CAUSES = {
    "rotated": (lambda x: rope(x, np.s_[::2], np.s_[1::2]), {}),
    "slice_scaled": (lambda x: x * np.exp(normal(32, 1, seed=1) / 2), {}),
    "reordered": (lambda x: x[..., np.arange(32).reshape(2, 16).T.ravel()], {"axis": 2}),
    "reversed": (lambda x: x[:, ::-1], {"axes": [1]}),
    "permuted": (lambda x: x.swapaxes(1, 2), {"axes": [0, 2, 1]}),
    "shifted": (lambda x: np.roll(x, 1, 1), {"axis": 1, "by": 1}),
    "offset": (lambda x: x + 0.5, {"value": 0.5}),
}


@everywhere
@pytest.mark.parametrize(("size", "batches"), [(2, [1]), (4, [1]), (3, [1, 2]), (7, [1, 2, 5])])
@pytest.mark.parametrize("kind", PARTIAL_CAUSES)
def test_a_cause_in_some_batches_comes_with_its_place(kind, size, batches, storage):
    fault, keys = PARTIAL_CAUSES[kind]
    expected = normal(size, 32, 32)
    actual = expected.copy()
    actual[batches] = fault(expected[batches])
    for options in CRITERIA:
        patterns = patterns_of(*STORAGES[storage](actual, expected), **options)
        story = options, [pattern.text for pattern in patterns]
        assert len(patterns) == 2, story
        cause, place = patterns
        assert {"kind": kind, **keys}.items() <= cause.items(), story
        boxes = place.get("boxes") or [place.ranges]
        assert sorted({batch for box in boxes for batch in range(*box[0])}) == batches, story


def test_a_partial_cause_says_which_part_it_speaks_of():
    expected = normal(8, 64, 64)
    tile, most, every_other = expected.copy(), expected.copy(), expected.copy()
    tile[3, 16:32, 32:48] *= 2
    most[1:] += 1
    every_other[1::2] += 1
    assert [[pattern.text for pattern in patterns_of(actual, expected)] for actual in (tile, most, every_other)] == [
        ["within [3:4, 16:32, 32:48], actual is expected times 2", "all mismatches lie in [3, 16:32, 32:48]"],
        ["within [1:8, :, :], actual is expected plus 1", "all mismatches lie in [1:8, :, :]"],
        [
            "within [1:2, :, :] and likewise the other boxes, actual is expected plus 1",
            "all mismatches lie in [1, :, :], [3, :, :], [5, :, :], [7, :, :]",
        ],
    ]


def test_a_partial_cause_must_hold_all_over_its_place():
    expected = normal(7, 64, 64)
    spoiled, mixed = expected.copy(), expected.copy()
    spoiled[1] += 1
    spoiled[1, 40, 7] += 0.1
    mixed[[1, 2]] += 1
    mixed[5] += 2
    assert (kinds_of(spoiled, expected), kinds_of(mixed, expected)) == (["region"], ["slice_offset", "boxes"])


def test_only_zeros_after_the_last_whole_tile_may_be_unwritten():
    def says_unwritten(expected, is_zero):
        texts = [pattern.text for pattern in patterns_of(np.where(is_zero, 0, expected), expected, exact=True)]
        assert texts[-1].startswith("every mismatching value is 0")
        return "never written" in texts[-1]

    x = normal(70, 70)
    rows, columns = np.indices(x.shape)
    assert says_unwritten(x, columns >= 64)
    assert says_unwritten(x, rows >= 64)
    padding, masked_row, causal, flushed = rows >= 57, rows == 3, columns > rows, np.abs(x) < 0.1
    assert not any(says_unwritten(x, is_zero) for is_zero in (padding, masked_row, causal, flushed, rows >= 0))


@everywhere
def test_the_released_kinds_are_found_under_noise(storage):
    expected = normal(48, 48)
    assert_named(expected.T, expected, storage, kind="permuted", axes=[1, 0])
    assert_named(np.roll(expected, 1, 1), expected, storage, kind="shifted", axis=1, by=1)
    assert_named(2 * expected, expected, storage, kind="scaled", factor=2)
    assert_named(expected + 0.5, expected, storage, kind="offset", value=0.5)
    assert_named(
        np.where(np.arange(48) < 40, expected, 0), expected, storage, kind="region", ranges=[[0, 48], [40, 48]]
    )


BOXES = {
    "race": ((96, 128), [[[16, 32], [32, 48]], [[64, 80], [96, 112]]]),
    "edges": ((70, 100), [[[0, 64], [96, 100]], [[64, 70], [0, 100]]]),
    "padding": ((5, 16, 32), [[[b, b + 1], [length, 16], [0, 32]] for b, length in [(0, 9), (2, 5), (4, 12)]]),
}


@everywhere
@pytest.mark.parametrize("fault", BOXES)
def test_boxes(fault, storage):
    shape, boxes = BOXES[fault]
    expected = normal(*shape)
    actual = expected.copy()
    for box in boxes:
        place = tuple(slice(*bounds) for bounds in box)
        actual[place] = normal(*shape, seed=1)[place]
    text = assert_named(actual, expected, storage, kind="boxes", boxes=boxes)
    assert ("mask" in text) == ("(" in text) == (fault == "padding")


def test_a_truncating_cast_is_biased_and_a_small_factor_is_not():
    truth = normal(64, 200)
    noisy = truth + 0.001 * normal(64, 200, seed=1)
    truncated = (noisy.view(np.uint32) >> 16).astype(np.uint16).view(bfloat16)
    for options in {"noise": True}, {"exact": True}, {"baseline": noisy.astype(bfloat16)}:
        (pattern,) = patterns_of(truncated, truth, **options)
        assert (pattern.kind, pattern.ulp) == ("biased", pytest.approx(-0.5, abs=0.05))
        assert "biased" not in kinds_of((noisy * 0.997).astype(bfloat16), truth, **options)


@pytest.mark.parametrize("dtype", [bfloat16, np.float16])
@pytest.mark.parametrize("centre", [1, -1, 1.3, 256])
@pytest.mark.parametrize("likeness", [0, 0.5])
def test_noise_in_nearly_constant_values_is_no_bias(likeness, centre, dtype):
    rng = np.random.default_rng(1)
    for steps in np.linspace(0.3, 1.5, 100):
        own, other = steps * float(np.spacing(dtype(1))) * rng.standard_normal((2, 512))
        actual, expected = centre * (1 + own + likeness * other), centre * (1 + other)
        assert "biased" not in kinds_of(actual.astype(dtype), expected, exact=True)


def test_a_narrower_dtype_is_blamed_for_an_overflow_only_with_evidence():
    small, is_large = np.abs(normal(16, 64)), normal(16, 64, seed=1) > 1
    # As from exp(x) ** 0.5 in f32, and from 1 / x where 1 / (x + eps) was meant.
    for large in 1e21, 1e5:
        expected = np.where(is_large, large, small).astype(np.float32)
        assert "overflow" not in kinds_of(np.where(is_large, np.inf, expected), expected)
        with np.errstate(over="ignore"):
            assert patterns_of(expected.astype(np.float16).astype(np.float32), expected)[0].dtype == "f16"
    expected = 30_000 * normal(16, 64)
    assert patterns_of(np.where(np.abs(expected) > 65_520, expected * np.inf, expected), expected)[0].dtype == "f16"


def test_overflow_is_named_only_where_the_range_accounts_for_it():
    expected = 30_000 * normal(16, 64)
    with np.errstate(over="ignore"):
        actual = expected.astype(np.float16)
    for stored in actual, actual.astype(np.float32):
        assert {"kind": "overflow", "dtype": "f16"}.items() <= patterns_of(stored, expected)[0].items()
    actual.flat[np.abs(expected).argmin()] = np.inf
    assert "overflow" not in kinds_of(actual, expected)


def test_reinterpreted():
    values = normal(20, 30)
    half, brain = values.astype(np.float16), values.astype(bfloat16)
    for actual, expected in [
        (half.view(bfloat16), half),
        (half.view(bfloat16), brain),
        (brain.view(np.uint16), brain),
        (brain.view(np.uint16), values),
        (values, brain.view(np.uint16)),
        (values.view(np.int32), values),
    ]:
        assert kinds_of(actual, expected) == ["reinterpreted"]
    assert kinds_of(half[::-1].copy().view(bfloat16), half) == []


@everywhere
def test_shapes_that_differ(storage):
    expected = normal(50, 12)
    assert_named(np.pad(expected, ((0, 14), (0, 0))), expected, storage, kind="padded", ranges=[[0, 50], [0, 12]])
    assert_named(expected[:, :8], expected, storage, kind="padded", ranges=[[0, 50], [0, 8]])
    for shape in (1, 50, 12), (12, 50), (600,):
        assert_named(expected.reshape(shape), expected, storage, kind="reshaped")
    assert kinds_of(normal(64, 12, seed=1), expected) == []
    assert kinds_of(normal(600, seed=1), expected) == []


def test_padding_is_guessed_only_where_the_rest_has_one_value():
    expected = normal(50, 12)
    assert "padded" in patterns_of(np.pad(expected, ((0, 14), (0, 0))), expected)[0].text
    assert "padded" not in patterns_of(expected[:40], expected)[0].text


def test_one_wrong_element_refutes_a_cause():
    expected = normal(200, 300)
    for actual in expected[::-1], np.roll(expected, 100, 0), expected * np.exp(normal(200, 1)), expected.ravel():
        spoiled = actual.copy()
        spoiled.flat[-12_345] += 3
        assert len(kinds_of(actual, expected)) == 1
        assert kinds_of(spoiled, expected) == []


@everywhere
def test_swapped_and_tied_tensors(storage):
    expected = {name: normal(16, 24, seed=seed) for seed, name in enumerate(["embed", "k", "v", "o"])}
    actual = {"embed": expected["embed"], "k": expected["v"], "v": expected["k"], "o": normal(16, 24, seed=5)}
    actual["head"] = actual["embed"]
    actual = {name: STORAGES[storage](values, values)[0] for name, values in actual.items()}
    report = tolera.compare(actual, expected, max_rel_l2=0.01)
    found = {tensor.name: [(pattern.kind, pattern.name) for pattern in tensor.patterns] for tensor in report.tensors}
    other = "other_tensor"
    assert found == {"embed": [], "k": [(other, "v")], "v": [(other, "k")], "o": [], "head": [(other, "embed")]}
    assert "head: it agrees with 'embed'" in report.to_text()


def test_tensors_of_one_value_are_not_each_other():
    report = tolera.compare({"a": np.zeros(64), "b": np.zeros(64)}, {"a": np.ones(64), "b": np.zeros(64)})
    assert "other_tensor" not in report.to_json()


@pytest.mark.parametrize("layers", [5, 40])
def test_a_pattern_of_many_layers_is_said_once(layers):
    names = [f"layers.{layer}.{module}" for layer in range(layers) for module in ("gate_up", "down")]
    expected = {name: normal(16, 8, seed=seed) for seed, name in enumerate(names)}
    actual = {name: np.roll(values, 8 * name.endswith("gate_up"), 0) for name, values in expected.items()}
    text = tolera.compare(actual, expected).to_text(brief=True)
    assert f"layers.*.gate_up ({layers} tensors): the halves of axis 0 are swapped" in text
    assert text.count("halves") == 2  # and in the explanation of one of them
    assert len(text.splitlines()) <= 80


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(32, 300), (4, 100, 64), (500, 1024)])
def test_the_rounding_of_each_rows_statistics_leaves_one_factor(dtype, shape):
    def layer_norm(x, ddof):
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True, ddof=ddof) + dtype(1e-5))

    x = normal(*shape).astype(dtype)
    (pattern,) = patterns_of(layer_norm(x, 1), layer_norm(x, 0))
    assert (pattern.kind, pattern.factor) == ("scaled", pytest.approx(np.sqrt(1 - 1 / shape[-1]), abs=1e-6))
    # Factors that differ by a hundredth of the fault are told apart.
    factors = (0.99 + 1e-4 * normal(*shape[:-1], 1, seed=1)).astype(dtype)
    assert kinds_of(x * factors, x) == ["slice_scaled"]
