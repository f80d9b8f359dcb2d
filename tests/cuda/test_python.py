"""Python's handling of CUDA tensors, with arrays in the simulated driver's memory."""

import ctypes

import numpy as np
import pytest

import tolera

DRIVER = ctypes.CDLL("libtolera_cuda.so")
DRIVER.simulated_allocate.argtypes = [ctypes.c_int, ctypes.c_size_t]
DRIVER.simulated_allocate.restype = ctypes.c_void_p
DRIVER.simulated_bytes_to_host.restype = ctypes.c_int64
CAPSULE_POINTER = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
CPU, CUDA = 1, 2


class Relabelled:
    """Another's memory, said to be on this device. Simulated memory is really the host's."""

    def __init__(self, array, kind, gpu=0):
        self.array, self.device, self.dtype = array, (kind, gpu), None

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, stream=None, **_):
        assert stream == (1 if self.device[0] == CUDA else None), "a producer must be told which stream waits"
        capsule = self.array.__dlpack__()
        # A DLTensor has its device right after its data pointer.
        (ctypes.c_int32 * 2).from_address(CAPSULE_POINTER(capsule, b"dltensor") + 8)[:] = self.device
        return capsule


def on_gpu(values, gpu=0, view=lambda array: array):
    values = np.asarray(values)
    memory = (ctypes.c_char * values.nbytes).from_address(DRIVER.simulated_allocate(gpu, values.nbytes))
    array = np.frombuffer(memory, values.dtype).reshape(values.shape)
    array[...] = values
    return Relabelled(view(array), CUDA, gpu)


def values_of(result, gpu=0):
    assert result.__dlpack_device__() == (CUDA, gpu)
    return np.from_dlpack(Relabelled(result, CPU)).tolist()


@pytest.fixture
def expected():
    return np.random.default_rng(0).uniform(1, 2, (300, 260)).astype(np.float32)


def test_a_passing_comparison_leaves_the_tensors_where_they_are(expected):
    pair = on_gpu(expected.astype(np.float16)), on_gpu(expected)
    assert tolera.equal(pair[0], pair[0])  # the first call copies the results of the self-check
    before = DRIVER.simulated_bytes_to_host()
    tolera.assert_close(*pair)
    assert tolera.allclose(*pair, rtol=1e-3)
    assert not tolera.equal(*pair)
    assert 0 < DRIVER.simulated_bytes_to_host() - before < 1000


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_right_product_stays_on_the_gpu_and_a_small_line_that_is_zeroed_fails(dtype, axis):
    rng = np.random.default_rng(0)
    truth = rng.standard_normal((403, 610))
    actual = truth + 2e-7 * rng.standard_normal(truth.shape)
    pair = on_gpu(actual.astype(dtype)), on_gpu(truth.astype(np.float32))
    assert tolera.equal(pair[0], pair[0])
    before = DRIVER.simulated_bytes_to_host()
    tolera.assert_close(*pair)
    assert DRIVER.simulated_bytes_to_host() - before < 40_000  # a sample, of about a megabyte

    last = (slice(None),) * axis + (-1,)
    truth[last] *= 1e-6
    actual[last] = 0
    with pytest.raises(AssertionError):
        tolera.assert_close(on_gpu(actual.astype(dtype)), on_gpu(truth.astype(np.float32)))


@pytest.mark.parametrize("places", [(on_gpu, on_gpu), (on_gpu, np.asarray), (np.asarray, on_gpu)])
def test_a_failure_is_reported_as_on_the_cpu(expected, places):
    actual = expected.copy()
    actual[:, 256:] = 0
    (found,) = tolera.compare({"out": places[0](actual)}, {"out": places[1](expected)}).to_dict()["tensors"]
    (wanted,) = tolera.compare({"out": actual}, {"out": expected}).to_dict()["tensors"]
    assert found["mismatches"] == 1200
    for key in "max_abs", "max_rel", "max_ulp", "passing_atol", "first", "patterns":
        assert found[key] == wanted[key]


def test_results_stay_on_the_gpu_of_the_inputs():
    squares = on_gpu([[1.0, 4.0], [9.0, 16.0]], gpu=1, view=np.transpose)
    assert values_of(tolera.sqrt(squares), gpu=1) == [[1, 3], [2, 4]]
    assert values_of(tolera.isclose(np.array([9.0, 0.0, 4.0])[::-2], squares), gpu=1) == [[False, True], [True, False]]
    assert values_of(tolera.ops.add(squares, 1), gpu=1) == [[2, 10], [5, 17]]
    assert values_of(tolera.ops.max(tolera.sqrt(squares)), gpu=1) == 4
    assert values_of(tolera.sqrt(on_gpu(np.zeros(0)))) == []


def test_answers_and_outputs_on_the_cpu_come_back():
    x = on_gpu(np.float32([1, 4, 9]))
    assert tolera.equal(x, np.int8([1, 4, 9]))
    assert tolera.data_compare(np.float32([1, 5, 10]), x) == 2
    assert tolera.allclose(x, 5, atol=4, rtol=0)
    assert not tolera.allclose(5, x, atol=3.9, rtol=0)
    out = np.full(6, -1, np.float32)
    tolera.sqrt(x, out=out[::2])
    assert out.tolist() == [1, -1, 2, -1, 3, -1]


@pytest.mark.parametrize("function", [tolera.compare, tolera.isclose, tolera.allclose])
def test_two_gpus_and_host_memory_are_refused(function):
    with pytest.raises(ValueError, match=r"GPU 0 and .*GPU 1: move one"):
        function(on_gpu([1.0]), on_gpu([1.0], gpu=1))
    with pytest.raises(ValueError, match="is host memory"):
        function(on_gpu([1.0]), Relabelled(np.ones(1), CUDA))
    with pytest.raises(ValueError, match="there is no GPU 5"):
        function(Relabelled(np.ones(1), CUDA, 5), np.ones(1))


def test_what_only_the_cpu_does_is_refused():
    with pytest.raises(TypeError, match="a is on a CUDA device"):
        tolera.isclose(on_gpu([1.0]), np.ones(1), atol=np.ones(1))


def test_too_large_a_result_is_a_memory_error():
    with pytest.raises(MemoryError, match="could not allocate 8796093022208 bytes on GPU 0"):
        tolera.ops.expand(on_gpu([1.0]), [1 << 40])


def test_options_that_need_whole_tensors_fetch_them(expected):
    half = expected.astype(np.float16)
    spoiled = np.where(np.arange(300)[:, None] == 7, 0, half)
    for mask, passes in ((np.arange(300) != 7, True), (np.arange(300) != 8, False)):
        options = {"baseline": on_gpu(half), "mask": on_gpu(mask), "logits": "*"}
        assert tolera.compare(on_gpu(spoiled), on_gpu(expected), **options).ok == passes
