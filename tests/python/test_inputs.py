"""Lists, mappings and DLPack producers on their way in: nothing is lost to NumPy's promotion."""

import collections
import ctypes

import ml_dtypes
import numpy as np
import pytest

import tolera

BIG = 10**8  # f64's default tolerance spans 10 here


def statuses(actual, expected, **options):
    return {tensor.name: tensor.status for tensor in tolera.compare(actual, expected, **options).tensors}


class Indexable:
    """NumPy reads this as a list, though it is no Sequence."""

    def __init__(self, *items):
        self.items = items

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]


@pytest.mark.parametrize(
    "make",
    [
        lambda n: [2**63, n],
        lambda n: [[2**63], [n]],
        lambda n: (np.uint64(n), 1),
        lambda n: [np.uint64(n), np.int8(-1)],
        lambda n: [np.uint64(n), True, 1],
        lambda n: [2**63, -1, n],
        lambda n: [0.5, n],
        lambda n: [1j, n],
        lambda n: [np.float32(0.5), np.int32(n)],
        lambda n: [[0.5, 0.5], [1, n]],
        lambda n: ((0.5,), (n,)),
        lambda n: collections.deque([0.5, n]),
        lambda n: Indexable(2**63, n),
        lambda n: Indexable(0.5, n),
    ],
)
def test_integers_of_a_list_get_no_tolerance(make):
    tolera.assert_close(make(BIG), make(BIG))
    assert not tolera.compare(make(BIG + 1), make(BIG)).ok
    assert tolera.compare({"a": make(BIG)}, {"b": make(BIG)}, rename="a=b").ok
    assert not tolera.compare({"a": make(BIG + 1)}, {"b": make(BIG)}, rename="a=b").ok


@pytest.mark.parametrize(
    "items", [[np.uint64(1), BIG], [1.0, BIG], [np.array(1, np.uint64), np.array(BIG)], [np.array(1.0), np.array(BIG)]]
)
def test_nor_do_they_beside_an_array_of_integers(items):
    tolera.assert_close(items, np.array([1, BIG]))
    assert not tolera.compare(items, np.array([1, BIG + 1])).ok
    assert not tolera.compare(np.array([1, BIG + 1]), items).ok


def test_integers_that_one_dtype_holds_are_one_tensor_of_it():
    (tensor,) = tolera.compare([2**64 - 1, 1], [np.uint64(2**63 - 1), -1]).tensors
    assert (tensor.actual.dtype, tensor.expected.dtype, tensor.mismatches) == ("u64", "i64", 2)
    assert tolera.equal([2**64 - 1, 1], np.array([2**64 - 1, 1], np.uint64))


def test_small_integers_among_floats_leave_a_list_whole():
    assert statuses([0, 0.5, 1000], [1e-9, 0.5, 1000]) == {"": "close"}
    assert statuses([0, 0.5, 999_999], [0, 0.5, 999_998]) == {"": "different"}


def test_lists_of_bf16_scalars():
    one, step = ml_dtypes.bfloat16(1), ml_dtypes.bfloat16(1 + 2**-7)
    tolera.assert_close([one, step], np.array([one, step]), check_dtype=True)
    assert tolera.equal([step, np.float16(2**-20), 257, np.int8(3)], [1 + 2**-7, 2**-20, 257, 3])
    assert not tolera.equal([one, 257], [one, 256])


class Keyed:
    """A mapping only by its methods."""

    def __init__(self, values):
        self.values = values

    def keys(self):
        return self.values.keys()

    def __len__(self):
        return len(self.values)

    def __getitem__(self, key):
        return self.values[key]


@pytest.mark.parametrize("mapping", [collections.UserDict, collections.ChainMap, Keyed])
def test_a_mapping_is_never_compared_by_its_keys(mapping):
    first, second = mapping({0: 1.0, 1: 2.0}), mapping({0: 1.0, 1: 3.0})
    assert statuses(first, second) == {"0": "close", "1": "different"}
    for function in tolera.allclose, tolera.isclose, tolera.equal, tolera.ops.eq:
        with pytest.raises(TypeError, match=f"is a {mapping.__name__}; only compare"):
            function(first, second)
        with pytest.raises(TypeError, match=f"holds a {mapping.__name__}"):
            function([first], [second])
    with pytest.raises(TypeError, match=f"holds a {mapping.__name__}"):
        tolera.compare([first], np.array([[0, 1]]))


class RaisesKeyError(dict):
    __getattr__ = dict.__getitem__


class AnswersNone(dict):
    __getattr__ = dict.get


class Grows(dict):
    def __getattr__(self, name):
        return self.setdefault(name, Grows())


class IsItsOwnDict(dict):
    def __init__(self, **items):
        super().__init__(**items)
        self.__dict__ = self


@pytest.mark.parametrize("kind", [RaisesKeyError, AnswersNone, Grows, IsItsOwnDict])
@pytest.mark.parametrize("key", ["w", "dtype", "items", "get"])
def test_attribute_dicts_are_mappings(kind, key):
    actual = kind(inner=kind(**{key: [1.0]}), **{key: np.ones(2)})
    expected = kind(inner=kind(**{key: [2.0]}), **{key: np.ones(2)})
    assert statuses(actual, expected) == {f"inner.{key}": "different", key: "close"}
    assert statuses({"a": [1.0], "b": 1}, {"a": expected["inner"], "b": 1})["a"] == "only_actual"
    with pytest.raises(TypeError, match="only compare and assert_close take mappings"):
        tolera.allclose(actual, expected)
    assert list(actual) == ["inner", key]


class Producer:
    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class Assignable(Producer):
    def __setitem__(self, index, value):
        self.array[index] = value


def read_only(values):
    array = np.array(values)
    array.flags.writeable = False
    return array


def test_producers_of_dlpack_that_are_read_only_or_old():
    for producer in Producer(read_only([1.0, 2.0])), OldProducer(np.array([1.0, 2.0])):
        tolera.assert_close(producer, [1.0, 2.0])
        assert tolera.isclose([producer, producer], [1.0, 3.0]).tolist() == [[True, False]] * 2
    with pytest.raises(TypeError, match=r"^a cannot be read as a tensor: .*readonly"):
        tolera.equal(OldProducer(read_only([1.0])), [1.0])


def test_only_a_producer_that_can_be_written_is_an_output():
    out = Assignable(np.zeros(2))
    assert tolera.sqrt([4.0, 9.0], out=out) is out
    assert out.array.tolist() == [2, 3]
    with pytest.raises(ValueError, match=r"^out is read-only"):
        tolera.sqrt([4.0], out=Assignable(read_only([0.0])))
    with pytest.raises(TypeError, match=r"^out must be an array"):
        tolera.sqrt([4.0], out=Producer(np.zeros(1)))


def test_a_buffer_that_can_be_indexed_keeps_its_dtype():
    assert tolera.compare((ctypes.c_float * 2)(1, 2), [1, 2]).tensors[0].actual.dtype == "f32"
