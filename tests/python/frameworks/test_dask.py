"""On two worker processes the report is the local one, also when a worker is lost."""

import os
from contextlib import contextmanager

import dask.array as da
import ml_dtypes
import numpy as np
import pytest
import quantisers
from distributed import Client, LocalCluster, WorkerPlugin

import tolera
from tolera.dask import _arrays as _dask_arrays

SUMS = ("mean_abs", "rmse", "rel_l2", "cosine", "sqnr_db")


@contextmanager
def two_workers():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def client():
    with two_workers() as client:
        yield client


@pytest.fixture(scope="module")
def sides():
    rng = np.random.default_rng(0)
    base = rng.normal(size=(1200, 1001)).astype(np.float32)
    tail, holes = base.copy(), base.copy()
    tail[:, 992:] = 0
    holes[700::3, 5] = np.nan
    wide = rng.integers(2**63, 2**64, (600, 700), dtype=np.uint64)
    small = base[:50, :60].astype(np.float64)
    pairs = {
        "same": (base, base),
        "tail": (tail, base),
        "holes": (holes, base),
        "scaled": (2 * base.reshape(30, 40, -1), base.reshape(30, 40, -1)),
        "transposed": (small.T, small),
        "ties": (wide - (np.arange(600) > 400)[:, None].astype(np.uint64), wide),
        "huge": (small * 1e300, small * 1.1e300),
        "complex": (small + 1j, small + 0j),
        "scalar": (np.array(1.0), np.array(2.0)),
        "empty": (np.ones((0, 3)), np.ones((0, 3))),
        "shape": (np.ones(3), np.ones(4)),
    }
    actual, expected = ({name: pair[side] for name, pair in pairs.items()} for side in (0, 1))
    return {"extra": np.ones(2), **actual}, expected


@pytest.fixture(scope="module")
def files(sides, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    np.savez(folder / "actual.npz", **sides[0])
    np.savez(folder / "expected.npz", **sides[1])
    return folder / "actual.npz", folder / "expected.npz"


def chunked(tensors, pieces):
    return {name: da.from_array(x, [max(1, size // pieces) for size in x.shape]) for name, x in tensors.items()}


def assert_same_report(spread, local):
    """Only sums may differ, in their last digits."""
    spread, local = spread.to_dict(), local.to_dict()
    for tensor in local["tensors"]:
        tensor.update({key: pytest.approx(tensor[key], rel=1e-5) for key in SUMS if isinstance(tensor[key], float)})
    assert spread == local


class DiesHalfway(WorkerPlugin):
    """Ends the first worker that has finished some tallies, which are lost with it."""

    def __init__(self, marker, after):
        self.marker, self.left = marker, after

    def transition(self, key, start, finish, **kwargs):
        self.left -= start == "executing" and "tally" in str(key)
        if self.left == 0 and not self.marker.exists():
            self.marker.touch()
            os._exit(1)


@pytest.fixture(params=["steady", "losing a worker"])
def cluster(request, tmp_path):
    if request.param == "steady":
        yield request.getfixturevalue("client")
        return
    with two_workers() as client:
        client.register_plugin(DiesHalfway(tmp_path / "died", after=3))
        yield client
    assert (tmp_path / "died").exists()


@pytest.mark.filterwarnings("ignore:Sending large graph")
def test_dask_arrays(cluster, sides):
    local = tolera.compare(*sides)
    kinds = {pattern.kind for tensor in local.tensors for pattern in tensor.patterns}
    assert kinds >= {"region", "constant", "nonfinite", "scaled", "permuted"}
    assert_same_report(tolera.compare(chunked(sides[0], 2), chunked(sides[1], 3)), local)


def test_files(cluster, files):
    assert_same_report(tolera.diff(*files, client=cluster), tolera.diff(*files))


def test_files_with_options_and_relative_paths(client, files, tmp_path, monkeypatch):
    options = {"max_ulp": 3, "max_mismatch": "1%", "skip": ["s*"], "allow_missing": True, "rename": "tail=end"}
    assert_same_report(tolera.diff(*files, client=client, **options), tolera.diff(*files, **options))
    monkeypatch.chdir(tmp_path)
    values = np.arange(10**6, dtype=np.int32).reshape(1000, -1)
    np.save("expected.npy", np.asfortranarray(values))
    for fault in (0, 1):
        (values + fault * (values == 765_432)).astype(np.int32).tofile("actual.bin")
        report = tolera.diff("actual.bin", "expected.npy", dtype="i32", client=client)
        assert [element["index"] for element in report.tensors[0].first] == [[765, 432]] * fault


def test_only_failing_tensors_are_fetched(client, monkeypatch):
    fetched = []
    fetch = _dask_arrays._fetched
    monkeypatch.setattr(_dask_arrays, "_fetched", lambda array: fetched.append(array.shape) or fetch(array))
    good, bad = da.arange(1000, chunks=10), da.arange(50, chunks=7)
    report = tolera.compare({"good": good, "bad": bad + 1}, {"good": good, "bad": bad})
    assert [tensor.mismatches for tensor in report.tensors] == [0, 50]
    assert fetched == [(50,), (50,)]


def test_local_tensors_beside_dask_arrays_and_a_fetch_through_a_file(client, monkeypatch):
    monkeypatch.setattr(_dask_arrays, "_FETCHED_AT_ONCE", 1000)
    expected = np.random.default_rng(1).normal(size=(60, 70)).astype(ml_dtypes.bfloat16)
    actual = np.roll(expected, 1, axis=1)
    local = tolera.compare({"x": actual, "n": [1, 2]}, {"x": expected, "n": [1, 3]})
    assert "shifted" in {pattern.kind for pattern in local.tensors[0].patterns}
    spread = tolera.compare({"x": actual, "n": [1, 2]}, {"x": da.from_array(expected, 25), "n": [1, 3]})
    assert_same_report(spread, local)


def test_bad_dask_arrays_are_refused(client):
    x = da.arange(10, chunks=5)
    with pytest.raises(ValueError, match="actual has chunks of unknown size"):
        tolera.compare(x[x > 2], x)
    with pytest.raises(ValueError, match=r"a block of expected is i64 \[4\], but its Dask array declares i64 \[5\]"):
        tolera.compare(x, x.map_blocks(lambda block: block[1:], dtype=x.dtype))
    with pytest.raises(TypeError, match="masked array"):
        tolera.compare(da.ma.masked_less(x, 3), x)
    with pytest.raises(TypeError, match="masked array"):
        tolera.allclose(da.ma.masked_less(x, 3), x)


@pytest.mark.parametrize("pair", ["name", "content"])
def test_workers_decode_and_join_weights_as_the_client_does(client, tmp_path, pair):
    rng = np.random.default_rng(0)
    weights = {f"layers.{i}.{kind}_proj": rng.normal(0, 0.02, (512, 640)) for i in range(2) for kind in ("gate", "up")}
    modules = {name: quantisers.compressed_packed(weight) for name, weight in weights.items()}
    modules["layers.1.up_proj"].parts["weight_scale"][7] *= 2
    if pair == "content":
        weights = {f"layers.{i}.gate_up_proj": np.vstack(list(weights.values())[2 * i : 2 * i + 2]) for i in range(2)}
    else:
        del modules["layers.0.up_proj"].parts["weight_scale"]
    folder = quantisers.save_checkpoint(tmp_path / "actual", modules, modules["layers.0.up_proj"].config)
    np.savez(plain := tmp_path / "plain.npz", **{f"{name}.weight": each.astype("f4") for name, each in weights.items()})
    local = tolera.diff(folder, plain, pair=pair)
    assert [tensor.ok for tensor in local.tensors] == [True, pair == "content", True, False]
    assert_same_report(tolera.diff(folder, plain, pair=pair, client=client), local)
    assert_same_report(tolera.compare(folder, chunked(dict(np.load(plain)), 3), pair=pair), local)


def test_dask_arrays_may_be_the_parts_of_a_weight(client):
    weight = np.random.default_rng(0).normal(size=(96, 256)).astype("f4")
    parts = {f"up.{name}": part for name, part in quantisers.bitsandbytes_4bit(weight).parts.items()}
    local = tolera.compare(parts, {"up.weight": weight}, only="*.weight")
    assert local.ok
    assert_same_report(tolera.compare(chunked(parts, 2), {"up.weight": weight}, only="*.weight"), local)
