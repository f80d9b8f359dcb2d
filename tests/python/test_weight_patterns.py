"""The faults of converted weights, planted with NumPy: scales, zero points, packing and adapters."""

import numpy as np
import pytest
from ml_dtypes import bfloat16, float4_e2m1fn, float8_e4m3fn
from test_patterns import CRITERIA, STORAGES, assert_named, everywhere, kinds_of, normal, patterns_of

import tolera


def weights(*shape, seed=0):
    """Rows and columns differ in size, as those of a trained matrix do."""
    sizes = np.exp(normal(*shape[:-1], 1, seed=seed + 100) / 4 + normal(shape[-1], seed=seed + 200) / 4)
    return (0.02 * sizes * normal(*shape, seed=seed)).astype(bfloat16).astype(np.float32)


def by_tile(reduction, values, tile):
    for axis, size in zip((-2, -1), tile, strict=True):
        indices = np.arange(values.shape[axis])
        values = reduction.reduceat(values, indices[::size], axis).take(indices // size, axis)
    return values


def quantised(values, kind, tile):
    """The codes less their zero points, the scales and the zero points."""
    largest = by_tile(np.maximum, np.abs(values), tile)
    if kind in ("fp8", "fp4"):
        dtype, limit = (float8_e4m3fn, 448) if kind == "fp8" else (float4_e2m1fn, 6)
        return (values / largest * limit).astype(dtype).astype(np.float32), largest / limit, 0
    if kind == "int4":
        return np.rint(values / largest * 7), largest / 7, 0
    low = by_tile(np.minimum, values, tile)
    scales = (by_tile(np.maximum, values, tile) - low) / (2 ** int(kind.removeprefix("uint")) - 1)
    return np.rint(values / scales), scales, np.rint(-low / scales)


# The kind, the shape, the tile and the dtype of the dequantised weight.
INTEGER_SCHEMES = [
    ("int4", (96, 384), (1, 128), bfloat16),
    ("uint4", (3, 40, 192), (1, 64), np.float16),
    ("uint4", (256, 100), (32, 1), np.float32),
    ("uint8", (64, 240), (1, 48), np.float32),
]
SCHEMES = [*INTEGER_SCHEMES, ("fp8", (200, 384), (128, 128), np.float32), ("fp4", (64, 256), (1, 16), bfloat16)]
against_either = pytest.mark.parametrize("is_original", [True, False])


class Scheme:
    def __init__(self, scheme, is_original=True):
        kind, self.shape, self.tile, self.dtype = scheme
        original = weights(*self.shape)
        self.codes, self.scales, self.zeros = quantised(original, kind, self.tile)
        self.decoded = self.codes * self.scales
        self.expected = (original if is_original else self.decoded).astype(self.dtype)

    def patterns(self, actual):
        return patterns_of(actual.astype(self.dtype), self.expected)

    def text_of_groups(self, actual, kind):
        (pattern,) = self.patterns(actual)
        rank = len(self.shape)
        assert (pattern.kind, pattern.axes, pattern.group) == (kind, [*range(rank)], [1] * (rank - 2) + [*self.tile])
        return pattern.text


@against_either
@pytest.mark.parametrize("scheme", SCHEMES, ids=str)
def test_scales_that_are_dropped_or_doubled(scheme, is_original):
    own = Scheme(scheme, is_original)
    assert "scales that were dropped?" in own.text_of_groups(own.codes, "slice_scaled")
    (pattern,) = own.patterns(2 * own.decoded)
    assert (pattern.kind, pattern.factor) == ("scaled", pytest.approx(2, rel=0.02))
    assert ("quantisation noise" in pattern.text, "?" in pattern.text) == (is_original, False)


@pytest.mark.parametrize(("number", "is_original"), [(0, True), (0, False), (4, True)])
def test_inverted_scales_are_guessed_and_other_wrong_scales_are_not(number, is_original):
    own = Scheme(SCHEMES[number], is_original)
    assert "divided by their scales" in own.text_of_groups(own.codes / own.scales, "slice_scaled")
    assert "?" not in own.text_of_groups(own.codes / np.sqrt(own.scales), "slice_scaled")


@against_either
@pytest.mark.parametrize("scheme", INTEGER_SCHEMES, ids=str)
def test_zero_points(scheme, is_original):
    own = Scheme(scheme, is_original)
    assert "off by one?" in own.text_of_groups(own.decoded - own.scales, "slice_offset")
    assert "wrong, lost or applied twice?" in own.text_of_groups(own.decoded + 8 * own.scales, "slice_offset")


def test_an_offset_of_values_without_levels_is_no_zero_point():
    expected = normal(64, 256)
    (pattern,) = patterns_of(expected + normal(64, 4, seed=1).repeat(64, 1), expected)
    assert (pattern.kind, pattern.group, "?" in pattern.text) == ("slice_offset", [1, 64], False)


@against_either
@pytest.mark.parametrize("lanes", [[1, 0], [0, 2, 4, 6, 1, 3, 5, 7], np.arange(16).reshape(8, 2).T.ravel()], ids=len)
@pytest.mark.parametrize("scheme", [each for each in SCHEMES if each[2][0] == 1], ids=str)
def test_codes_that_are_unpacked_in_another_order(scheme, lanes, is_original):
    own = Scheme(scheme, is_original)
    order = np.arange(own.shape[-1]).reshape(-1, len(lanes))[:, lanes].ravel()
    (pattern,) = own.patterns(own.decoded[..., order])
    assert (pattern.kind, pattern.axis) == ("reordered", len(own.shape) - 1)


@against_either
@pytest.mark.parametrize(
    ("scheme", "axis"), [(INTEGER_SCHEMES[0], 0), (INTEGER_SCHEMES[1], 1), (SCHEMES[-1], 0)], ids=str
)
def test_codes_that_change_channels_and_leave_their_scales_behind(scheme, axis, is_original):
    own = Scheme(scheme, is_original)
    order = np.arange(own.shape[axis]).reshape(-1, 8)[:, [0, 2, 4, 6, 1, 3, 5, 7]].ravel()
    actual = ((own.codes + own.zeros).take(order, axis) - own.zeros) * own.scales
    (pattern,) = own.patterns(actual)
    assert (pattern.kind, pattern.axis) == ("reordered", axis)
    assert "0, 2, 4, 6, 1, 3, 5, 7 (packed in AWQ's order" in pattern.text
    actual[..., -32:] = own.decoded[..., :32]
    assert "reordered" not in [pattern.kind for pattern in own.patterns(actual)]


def test_scales_that_are_powers_of_two_make_no_codes():
    original = weights(64, 256)
    scales = 2 ** np.ceil(np.log2(quantised(original, "fp4", (1, 32))[1]))
    (pattern,) = patterns_of((original / scales).astype(float4_e2m1fn).astype(np.float32) * scales * 4, original)
    assert (pattern.kind, "?" in pattern.text) == ("scaled", False)


def test_the_scale_of_one_fused_part_comes_with_its_place():
    own = Scheme(("fp4", (192, 128), (1, 16), bfloat16))
    cause, place = own.patterns(own.decoded * np.where(np.arange(192) < 128, 1, 2.5)[:, None])
    assert (cause.kind, cause.axes, cause.group) == ("slice_scaled", [0], [128])
    assert [bounds[0] for bounds in place.get("boxes") or [place.ranges]] == [[128, 192]]


def packed(codes, bits, dtype):
    lanes = 8 * np.dtype(dtype).itemsize // bits
    words = (codes.reshape(len(codes), -1, lanes) << bits * np.arange(lanes)).sum(-1)
    return words.astype(f"u{np.dtype(dtype).itemsize}").view(dtype)


@pytest.mark.parametrize(
    ("bits", "dtype", "lanes", "says"),
    [
        (4, np.uint8, [1, 0], "codes 1, 0 (swapped nibbles?)"),
        (4, np.int32, [1, 0], "codes 1, 0 (swapped nibbles?)"),
        (4, np.int32, [0, 2, 4, 6, 1, 3, 5, 7], "(packed in AWQ's order, but not taken to be?)"),
        (4, np.uint8, [*range(0, 32, 2), *range(1, 32, 2)], "each 16 bytes on, actual has expected's codes 0, 2, 4"),
        (2, np.uint8, [3, 2, 1, 0], "codes 3, 2, 1, 0"),
    ],
)
def test_packed_codes_in_another_order(bits, dtype, lanes, says):
    codes, others = np.random.default_rng(0).integers(2**bits, size=(2, 24, 128))
    expected = packed(codes, bits, dtype)
    (pattern,) = patterns_of(
        packed(codes[:, np.arange(128).reshape(-1, len(lanes))[:, lanes].ravel()], bits, dtype), expected
    )
    assert (pattern.kind, pattern.axis) == ("reordered", 1)
    assert says in pattern.text
    assert kinds_of(packed(others, bits, dtype), expected) == []


@everywhere
@pytest.mark.parametrize(("shape", "tile"), [((70, 200), (16, 64)), ((48, 90), (1, 30)), ((96, 40), (24, 1))])
def test_a_number_for_each_tile(shape, tile, storage):
    expected = normal(*shape)
    numbers = normal(*shape, seed=1)[np.ix_(*(np.arange(size) // own for size, own in zip(shape, tile, strict=True)))]
    for kind, actual in ("slice_scaled", expected * np.exp(numbers / 2)), ("slice_offset", expected + numbers):
        assert_named(actual, expected, storage, kind=kind, axes=[0, 1], group=list(tile))


@everywhere
@pytest.mark.parametrize("offsets", [(6, 1, 1), (1, 1, 32), (6, 20, 1)])
def test_slice_offset(offsets, storage):
    expected = normal(6, 20, 32)
    axes = [axis for axis, size in enumerate(offsets) if size > 1]
    assert_named(expected + normal(*offsets, seed=1), expected, storage, kind="slice_offset", axes=axes, group=None)


def test_a_factor_that_changes_smoothly_has_no_groups():
    expected = normal(256, 64)
    actual = expected * np.linspace(1, 1.2, 256)[:, None]
    assert_named(actual, expected, "bf16", kind="slice_scaled", axes=[0], group=None)


def adapter(shape, rank, size):
    update = normal(*shape[:-1], rank, seed=1) @ normal(*shape[:-2], rank, shape[-1], seed=2)
    return 0.02 * size * update / update.std()


@pytest.mark.parametrize("dtype", [np.float32, np.float16, bfloat16])
@pytest.mark.parametrize(("shape", "rank"), [((32, 48), 2), ((300, 96), 16), ((320, 400), 64), ((3, 64, 80), 4)])
def test_a_merged_adapter_has_its_rank(shape, rank, dtype):
    expected = weights(*shape)
    (pattern,) = patterns_of((expected + adapter(shape, rank, 0.05)).astype(dtype), expected.astype(dtype))
    assert (pattern.kind, pattern.rank) == ("low_rank", rank)


def test_an_adapter_shows_through_a_quantiser():
    expected = weights(128, 256)
    codes, scales, _ = quantised(expected + adapter((128, 256), 8, 0.1), "uint8", (1, 32))
    (pattern,) = patterns_of(codes * scales, expected)
    assert (pattern.kind, pattern.rank) == ("low_rank", 8)


def test_an_adapter_of_one_fused_part_comes_with_its_place():
    expected = weights(288, 96)
    actual = expected + np.r_[np.zeros((192, 96)), adapter((96, 96), 4, 0.2)]
    cause, place = patterns_of(actual.astype(bfloat16), expected.astype(bfloat16))
    assert (cause.kind, cause.rank, place.ranges) == ("low_rank", 4, [[192, 288], [0, 96]])


@everywhere
@pytest.mark.parametrize("first", [3, 64])
def test_a_range_of_any_size_is_a_region(first, storage):
    expected = normal(4, 512, 16)
    actual = expected + 0.2 * normal(4, 512, 16, seed=1) * (np.arange(512) >= first)[:, None]
    for options in CRITERIA:
        (pattern,) = patterns_of(*STORAGES[storage](actual, expected), **options)
        assert pattern.ranges == [[0, 4], [first, 512], [0, 16]]


def test_an_error_that_only_grows_is_no_region():
    expected = normal(4, 512, 16)
    actual = expected + 0.02 * normal(4, 512, 16, seed=1) * np.linspace(0, 1, 512)[:, None]
    assert kinds_of(actual, expected, atol=0.005) == []


DATA = {
    "weights": lambda seed: weights(96, 128, seed=seed),
    "heavy tails": lambda seed: normal(96, 128, seed=seed) ** 3,
    "smooth": lambda seed: normal(4, 24, 128, seed=seed).cumsum(-1).cumsum(-2),
    "nearly flat": lambda seed: 1 + 0.05 * normal(96, 128, seed=seed),
}
OTHER_FAULTS = {
    "unrelated": lambda x, other: other,
    "mixed": lambda x, other: 0.8 * x + 0.2 * other,
    "noise": lambda x, other: x + 0.3 * x.std() * normal(*x.shape, seed=5),
    "relative noise": lambda x, other: x * (1 + 0.05 * normal(*x.shape, seed=5)),
    "clipped": lambda x, other: np.clip(x, x.mean() - x.std(), x.mean() + x.std()),
    "saturated": lambda x, other: x.std() * np.tanh(x / x.std()),
    "pruned": lambda x, other: np.where(normal(*x.shape, seed=5) < 1, x, 0),
    "outliers": lambda x, other: x + 10 * x.std() * (normal(*x.shape, seed=5) > 3),
    "another group": lambda x, other: np.where(np.arange(128) // 32 == 1, other, x),
    "a lost group": lambda x, other: np.where(np.arange(128) // 32 == 1, 1e-12, x),
}


@pytest.mark.parametrize("fault", OTHER_FAULTS)
@pytest.mark.parametrize("data", DATA)
def test_other_faults_get_none_of_these_causes(data, fault):
    expected = DATA[data](0)
    plain = OTHER_FAULTS[fault](expected, DATA[data](1))
    for actual in plain, *(np.multiply(*quantised(plain, kind, (1, 32))[:2]) for kind in ("int4", "fp8")):
        for dtype in np.float32, bfloat16:
            assert set(kinds_of(actual.astype(dtype), expected.astype(dtype))) <= {"region", "boxes", "constant"}


@pytest.mark.parametrize("scheme", SCHEMES, ids=str)
def test_a_right_quantisation_has_no_pattern(scheme):
    own = Scheme(scheme)
    assert own.patterns(own.decoded) == []


def test_equal_tables_are_no_tied_weights():
    layer = {
        "g_idx": np.arange(256, dtype=np.int32) // 32,
        "inv_freq": 1e4 ** -np.linspace(0, 1, 32),
        "w": normal(8, 8),
    }
    actual = {f"{number}.{name}": values for number in range(2) for name, values in layer.items()}
    report = tolera.compare(actual, {name: values for name, values in actual.items() if name[0] == "0"})
    assert {tensor.name: [own.text for own in tensor.patterns] for tensor in report.tensors if not tensor.ok} == {
        "1.g_idx": [],
        "1.inv_freq": ["it agrees with '0.inv_freq' of expected"],
        "1.w": ["it agrees with '0.w' of expected (tied weights?)"],
    }
