"""isclose, allclose and equal against exact fractions and against NumPy."""

import array
import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import tolera

INTEGERS = [np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)] + [np.dtype(bool)]
FLOATS = [np.dtype(f"f{size}") for size in (2, 4, 8)]
SMALL_NAMES = "bfloat16 float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu"
SMALL_FLOATS = [np.dtype(getattr(ml_dtypes, name)) for name in SMALL_NAMES.split()]
REALS = INTEGERS + FLOATS + SMALL_FLOATS
TOLERANCES = st.sampled_from([0, 5e-324, 1e-8, 1e-5, 2**-10, 0.01, 0.5, 1, 3, 1e300])
SHAPES = mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_side=5, max_dims=4)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def values_near(base, dtype, rng):
    """A mix of values equal to `base`, a few steps from it, and of arbitrary bits."""
    values = np.array(np.asarray(base).astype(dtype), order="C")
    if dtype.kind != "b":
        bits = values.reshape(-1).view(f"u{dtype.itemsize}")
        bits += rng.choice([0, 0, 1, 2, 9], bits.size).astype(bits.dtype)
        wild = rng.random(bits.size) < 0.1
        bits[wild] = np.frombuffer(rng.bytes(bits.nbytes), bits.dtype)[wild]
    return values


def laid_out(values, rng):
    """The same values with gaps, reversed and permuted axes, and perhaps swapped bytes."""
    if values.ndim == 0:
        return values
    order = rng.permutation(values.ndim)
    steps = rng.choice([1, 1, 2, -1, -3], values.ndim)
    dtype = values.dtype.newbyteorder() if values.dtype.kind in "iuf" and rng.random() < 0.2 else values.dtype
    dtype = values.dtype if values.dtype in SMALL_FLOATS else dtype
    storage = np.zeros([values.shape[axis] * abs(steps[axis]) for axis in order], dtype)
    view = storage.transpose(np.argsort(order))[tuple(slice(None, None, step) for step in steps)]
    view[...] = values
    view.flags.writeable = False
    return view


@st.composite
def pairs(draw, dtypes=REALS, same_shape=False):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shapes = draw(SHAPES).input_shapes
    pool = rng.choice([0, -0.0, 1, -1, 3, 100, 0.1, 2049, 2.0**53, 2.0**62, 1e-40, np.inf, -np.inf, np.nan], 2)
    first = rng.choice(pool, shapes[0])
    second = first if same_shape else rng.choice(pool, shapes[1])
    return [laid_out(values_near(base, draw(st.sampled_from(dtypes)), rng), rng) for base in (first, second)]


def exact(value):
    if value.dtype.kind in "iub":
        return Fraction(int(value))
    return Fraction(float(value)) if math.isfinite(float(value)) else float(value)


def verdicts(a, e, rtol, atol, equal_nan):
    """The answers that the rule allows."""
    a, e = exact(a), exact(e)
    if isinstance(a, float) or isinstance(e, float):
        return {a == e or (equal_nan and a != a and e != e)}
    gap, allowance = abs(a - e), Fraction(atol) + Fraction(rtol) * abs(e)
    return {True, False} if 0 < abs(gap - allowance) < allowance / 2**50 else {gap <= allowance}


@given(pairs(), TOLERANCES, TOLERANCES, st.booleans())
def test_isclose_and_allclose_follow_exact_arithmetic(pair, rtol, atol, equal_nan):
    close = tolera.isclose(*pair, rtol, atol, equal_nan)
    a, b = np.broadcast_arrays(*pair)
    assert (close.shape, close.dtype) == (a.shape, bool)
    for index in np.ndindex(a.shape):
        assert close[index] in verdicts(a[index], b[index], rtol, atol, equal_nan), index
    assert tolera.allclose(*pair, rtol, atol, equal_nan) is bool(close.all())


@given(pairs(), st.data(), st.booleans())
def test_array_tolerances_follow_exact_arithmetic(pair, data, equal_nan):
    a, b = np.broadcast_arrays(*pair)
    rtol = np.array([data.draw(TOLERANCES) for _ in range(2)]).reshape(2, *[1] * a.ndim)
    atol = [data.draw(TOLERANCES) for _ in range(a.shape[-1])] if a.ndim else data.draw(TOLERANCES)
    close = tolera.isclose(*pair, rtol, atol, equal_nan)
    a, b, rtols, atols = np.broadcast_arrays(a, b, rtol, np.array(atol, float))
    assert close.shape == a.shape
    for i in np.ndindex(a.shape):
        assert close[i] in verdicts(a[i], b[i], float(rtols[i]), float(atols[i]), equal_nan), i
    assert tolera.allclose(*pair, rtol, atol, equal_nan) is bool(close.all())


@given(pairs(same_shape=True))
def test_equal_and_compare_follow_exact_arithmetic(pair):
    a, b = pair
    mismatches = [list(i) for i in np.ndindex(a.shape) if verdicts(a[i], b[i], 0, 0, False) == {False}]
    assert tolera.equal(a, b) is (not mismatches)
    report = tolera.compare(a, b, exact=True)
    assert report.ok is (not mismatches)
    assert report.tensors[0].mismatches == len(mismatches)
    assert [element["index"] for element in report.tensors[0].first] == mismatches[:10]


@given(pairs(), TOLERANCES, TOLERANCES)
def test_a_python_number_counts_with_its_exact_value(pair, rtol, atol):
    a = pair[0]
    for value in list(pair[1].flat)[:3]:
        number = int(value) if value.dtype.kind in "iu" else float(value)
        close, mirrored = tolera.isclose(a, number, rtol, atol), tolera.isclose(number, a, rtol, atol)
        for index in np.ndindex(a.shape):
            assert close[index] in verdicts(a[index], value, rtol, atol, False)
            assert mirrored[index] in verdicts(value, a[index], rtol, atol, False)
        assert tolera.allclose(a, number, rtol, atol) is bool(close.all())


@given(SHAPES, st.lists(st.sampled_from(["f4", "f8", "c8", "c16", "i4", "u1"]), min_size=2, max_size=2), st.data())
def test_numpy_agrees_away_from_the_threshold(shapes, dtypes, data):
    rng = np.random.default_rng(data.draw(st.integers(0, 2**32)))
    pools = {"f": [0, 1, 1.000001, 1.001, np.inf, -np.inf, np.nan], "c": [1, 1 + 1e-6j, 1j, np.nan], "i": [0, 1, -7]}
    a, b = (
        laid_out(np.array(rng.choice(pools.get(dtype[0], [0, 1]), shape), dtype), rng)
        for shape, dtype in zip(shapes.input_shapes, dtypes, strict=True)
    )
    for keywords in ({}, {"equal_nan": True}, {"rtol": 0, "atol": 0.01}):
        ours, theirs = tolera.isclose(a, b, **keywords), np.isclose(a, b, **keywords)
        assert type(ours) is type(theirs)
        np.testing.assert_array_equal(ours, theirs, strict=True)
        assert tolera.allclose(a, b, **keywords) is np.allclose(a, b, **keywords)


@pytest.mark.parametrize("shape", [(300_001,), (601, 503), (7, 211, 190)])
def test_large_tensors_agree_with_numpy(shape):
    rng = np.random.default_rng(1)
    b = rng.integers(1, 100, shape).astype(np.float32)
    a = laid_out(b + (rng.random(shape) < 0.01), rng)
    np.testing.assert_array_equal(tolera.isclose(a, b), np.isclose(a, b))
    np.testing.assert_array_equal(tolera.isclose(a.T, b.T), np.isclose(a.T, b.T))
    atol = rng.choice([0, 2], shape[-1])
    np.testing.assert_array_equal(tolera.isclose(a, b, atol=atol), np.isclose(a, b, atol=atol))
    c = b.copy()
    assert tolera.allclose(b, c)
    c.flat[-1] += 1
    assert not tolera.allclose(b, c)


def test_takes_what_numpy_takes():
    assert tolera.isclose(1, 1.000001) is np.True_
    assert tolera.isclose(np.float16(1), 2j) is np.False_
    assert tolera.isclose(1, 2, atol=np.array(1)) is np.True_
    assert tolera.allclose(2**70, 2.0**70, 0, 0) is True
    assert tolera.isclose([[1], [2]], (1, 2.0)).tolist() == [[True, False], [False, True]]
    assert tolera.allclose(range(3), array.array("q", [0, 1, 2]))
    assert tolera.allclose(memoryview(bytes([1, 2])), np.array([1, 2], np.longlong))
    assert tolera.allclose([], [])
    assert not tolera.equal([1, 2], [[1, 2]])


def test_unaligned_and_swapped_arrays_give_right_answers():
    records = np.zeros(4, [("flag", "u1"), ("value", "f8"), ("pair", "c8")])
    records["value"] = records["pair"] = [1, 2, 3, 4]
    halves = np.zeros(4, [("pair", "c8"), ("more", "f4")])
    halves["pair"] = [1, 2, 3, 4]
    bf16 = np.array([1, 2, 3, 4], ml_dtypes.bfloat16)
    swapped_bf16 = bf16.view("u2").byteswap().view(bf16.dtype.newbyteorder())
    for values in (records["value"], records["pair"], halves["pair"], halves["pair"].astype(">c16"), swapped_bf16):
        assert tolera.isclose(values, [1, 2, 0, 4]).tolist() == [True, True, False, True]


def test_data_compare_counts_mismatches_but_never_nan():
    x1 = np.array([1, 2, np.nan, np.inf], np.float32)
    x2 = np.array([1, 3, 0, 0], np.float32)
    assert tolera.data_compare(x1, x2) == 2
    assert tolera.data_compare(x1, x2, 1.5, 0) == 1


MASKED = np.ma.array([1.0, 2.0], mask=[False, True])
ENDLESS = []
ENDLESS.append(ENDLESS)


@pytest.mark.parametrize("function", [tolera.isclose, tolera.allclose])
@pytest.mark.parametrize(
    ("arguments", "error", "text"),
    [
        ((MASKED, [1, 2]), TypeError, "^a is a masked array"),
        (([1, 2], [MASKED]), TypeError, "^b holds a masked array"),
        (([1, 2], [1, 2], MASKED), TypeError, "^rtol is a masked array"),
        ((None, 1), TypeError, "^a must be a tensor"),
        ((1, "1"), TypeError, "^b must be a tensor"),
        ((1, {}), TypeError, "^b is a dict"),
        ((np.ones(2, np.longdouble), 1), TypeError, "^a has dtype float128"),
        ((np.ones(2, ml_dtypes.int4), 1), TypeError, "^a has dtype int4"),
        ((1, np.ones(2, "m8[s]")), TypeError, "^b has dtype timedelta64"),
        (([[1], [1, 2]], 1), ValueError, "^a cannot be read"),
        ((ENDLESS, 1), ValueError, "^a is nested"),
        ((1, 2**64 + 1), ValueError, "^b is an integer that no dtype holds"),
        ((10**400, 1), ValueError, "^a is an integer that no dtype holds"),
        ((np.ones((2, 3)), np.ones(4)), ValueError, r"a \[2, 3\] and b \[4\] do not broadcast"),
        ((np.ones(3), 1, [0, 0]), ValueError, r"rtol \[2\] do not broadcast"),
        ((1, 1, -1), ValueError, "rtol is -1"),
        ((1, 1, 0, np.nan), ValueError, "atol is nan"),
        ((1, 1, 0, [1, -1]), ValueError, "atol holds -1"),
        ((1, 1, 1j), TypeError, "^rtol must be real"),
        ((1, 1, None), TypeError, "^rtol must be"),
        ((1, 1, 0, 0, "no"), TypeError, "^equal_nan must be True or False"),
    ],
)
def test_bad_input_names_the_argument(function, arguments, error, text):
    with pytest.raises(error, match=text):
        function(*arguments)
