"""A block that is not what its array declares is an error, whatever Dask would make of it."""

import dask
import dask.array as da
import numpy as np
import pytest

import tolera
from tolera.dask import _arrays as _dask_arrays

REFUSAL = "but its Dask array declares"


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def declaring(*blocks, dtype=np.int64):
    """Joins blocks, each given with the shape that is declared for it, along the first axis."""
    name = f"blocks-{dask.base.tokenize(blocks)}"
    rest = blocks[0][1][1:]
    graph = {(name, i) + (0,) * len(rest): np.asarray(values) for i, (values, _) in enumerate(blocks)}
    return da.Array(graph, name, (tuple(shape[0] for _, shape in blocks), *((size,) for size in rest)), dtype=dtype)


# Each array that lies, with what it would pass for.
LIARS = {
    "too long": (declaring(([0, 1, 2, 99], (3,)), ([3, 4, 5], (3,))), np.arange(6)),
    "long and short": (declaring(([0, 1, 2, 3], (3,)), ([4, 5], (3,))), np.arange(6)),
    "broadcast": (declaring(([[7, 7]], (1, 2)), ([[7]], (1, 2))), np.full((2, 2), 7)),
    "another rank": (declaring(([0, 1], (2,)), ([[2, 3]], (2,))), np.arange(4)),
    "another dtype": (declaring(([0, 1, 2], (3,)), ([3.5, 4.5, 5.5], (3,))), np.arange(6)),
    "empty in the middle": (declaring(([0, 1, 2], (3,)), ([99], (0,)), ([3, 4, 5], (3,))), np.arange(6)),
    "empty at the end": (declaring(([0, 1, 2, 3], (4,)), ([99], (0,))), np.arange(4)),
    "all empty": (declaring(([99], (0,))), np.arange(0)),
    "no columns": (declaring(([[99], [99]], (2, 0))), np.zeros((2, 0), np.int64)),
}


@pytest.mark.parametrize("liar, claim", LIARS.values(), ids=LIARS)
@pytest.mark.parametrize("chunks", [None, 1, 2, 3, -1])
def test_a_wrong_block_is_refused_on_either_side(liar, claim, chunks):
    partner = claim if chunks is None else da.from_array(claim, chunks)
    with pytest.raises(ValueError, match=f"a block of actual 'x' is .*{REFUSAL}"):
        tolera.compare({"x": liar}, {"x": partner})
    with pytest.raises(ValueError, match=f"a block of expected is .*{REFUSAL}"):
        tolera.compare(partner, liar)


@pytest.mark.parametrize("liar, claim", LIARS.values(), ids=LIARS)
def test_a_wrong_block_is_refused_where_the_whole_array_is_computed(liar, claim):
    for same in (tolera.allclose, tolera.equal):
        with pytest.raises(ValueError, match=REFUSAL):
            same(liar, claim)


@pytest.mark.parametrize("at_once", [8, 1 << 20])
def test_a_wrong_block_is_refused_when_only_diagnosis_reads_it(monkeypatch, at_once):
    monkeypatch.setattr(_dask_arrays, "_FETCHED_AT_ONCE", at_once)
    liar = declaring(([[0, 1, 2]], (1, 3)), ([[3]], (1, 3)))
    with pytest.raises(ValueError, match=REFUSAL):
        tolera.compare(liar, np.array([[0, 3], [1, 3], [2, 3]]))


def test_blocks_that_are_truly_empty_do_no_harm():
    values = np.arange(24).reshape(4, 6)
    holed = da.from_array(values, ((0, 3, 0, 1), (2, 0, 4, 0)))
    for other in (values, da.from_array(values, 3), holed):
        for sides in ((holed, other + (values == 20)), (other + (values == 20), holed)):
            assert [element["index"] for element in tolera.compare(*sides).tensors[0].first] == [[3, 2]]
    assert tolera.compare({"x": holed[:0], "y": np.ones((2, 0))}, {"x": values[:0], "y": np.ones((2, 0))}).ok


def test_unknown_chunks_matter_only_in_an_array_that_is_reported():
    x = da.arange(10, chunks=5)
    actual = {"x": x, "picked": x[x > 2]}
    for expected in (actual, {"x": x}):
        for choice in ({"skip": "picked"}, {"only": "x"}, {"skip": "gone", "rename": "picked=gone"}):
            assert [tensor.name for tensor in tolera.compare(actual, expected, **choice).tensors] == ["x"]
        with pytest.raises(ValueError, match="actual 'picked' has chunks of unknown size"):
            tolera.compare(actual, expected, allow_missing=True)
    assert tolera.equal(x[x > 2], np.arange(3, 10))
