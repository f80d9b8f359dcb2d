"""Every entry of the installed C interface, with its values checked, and what the entries refuse."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from aclnn_client import BLOCKED, INT4, Client, Described, RefusedError, int64s
from entry_cases import CASES, F16, F32, F64, I32, Out, attention_arguments, values

RANDOM = ["InplaceUniform", "InplaceNormal", "NormalFloatFloat", "BernoulliTensor"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("entries")
    subprocess.run(["cmake", "--install", os.environ["BUILD_FOLDER"], "--prefix", folder], check=True)
    return folder


@pytest.fixture(scope="module")
def client(root):
    return Client(root)


def test_no_entry_is_left_out(client):
    declared = {name[5:-16] for name in client.parameters if name.endswith("GetWorkspaceSize")}
    assert declared == {entry for entry, _ in CASES} | set(RANDOM)


@pytest.mark.parametrize(("entry", "arguments"), CASES, ids=[entry for entry, _ in CASES])
def test_values(client, entry, arguments):
    results = []

    def prepared(argument):
        if isinstance(argument, list):
            return [prepared(each) for each in argument]
        if not isinstance(argument, Out):
            return argument
        right = np.asarray(argument.right, argument.dtype)
        array = np.full(right.shape, 99).astype(right.dtype) if argument.before is None else argument.before.copy()
        results.append((array, right))
        return array

    client.call(entry, *map(prepared, arguments))
    assert results
    for got, right in results:
        if right.dtype.kind == "f":
            tolerance = {2: 5e-3, 4: 1e-5, 8: 1e-12}[right.itemsize]
            np.testing.assert_allclose(got, right, rtol=tolerance, atol=tolerance)
        else:
            np.testing.assert_array_equal(got, right)


def test_random_entries(client):
    uniform, normal, again, coins = np.zeros(9999, F32), np.zeros(9999, F64), np.zeros(9999, F64), np.zeros(9999, I32)
    client.call("InplaceUniform", uniform, 2, 4, 2**64 - 1, 0)
    client.call("InplaceNormal", normal, 5, 2, 1, 8)
    client.call("NormalFloatFloat", 5, 2, 1, 8, again)
    client.call("BernoulliTensor", coins, np.array(0.25, F32), 1, 0, coins)
    assert 2 <= uniform.min() < 2.01 < 3.99 < uniform.max() < 4
    np.testing.assert_allclose([normal.mean(), normal.std(), 4 * coins.mean()], [5, 2, 1], atol=0.08)
    np.testing.assert_array_equal(normal, again)


def test_an_output_may_be_its_input(client):
    x, cos, sin = values(2, 3, 8), values(8), values(8)
    for entry, others, further in (
        ("Softmax", [-1], []),
        ("RmsNorm", [cos, 0.1], [None]),
        ("RotaryPositionEmbedding", [cos, sin, 0], []),
        ("Cumsum", [1, F32], []),
        ("Roll", [[1], [2]], []),
        ("Tril", [0], []),
    ):
        apart, in_place = np.zeros_like(x), x.copy()
        client.call(entry, x, *others, apart, *further)
        client.call(entry, in_place, *others, in_place, *further)
        np.testing.assert_array_equal(in_place, apart, entry)


def test_the_size_of_a_rearranged_weight(client):
    size = ctypes.c_uint64()
    shape = client.library.aclCreateIntArray(int64s([5, 7]), 2)
    client.check(client.library.aclnnCalculateMatmulWeightSizeV2(shape, 1, ctypes.byref(size)))
    assert size.value == 35


X = values(1, 2, 2, 16, dtype=F16)
BYTES = np.zeros(32, np.uint8)
ROW, SCALES, PAIR = values(1, 32, dtype=F16), values(1, 2, dtype=F16), np.zeros((1, 2), F16)
REFUSALS = [
    ("Gcd", (BYTES.astype(np.int8),) * 3, "161002: .*input is i8"),
    ("Exp", (Described(X, (64,), (1,), format=BLOCKED), X.ravel()), "161002: .*has format 29"),
    ("Clamp", (BYTES, I32(-1), I32(9), BYTES), "min is -1, which u8 cannot hold"),
    ("Arange", (0.0, 4.0, 0.0, X), "no range leads from 0 to 4 in steps of 0"),
    ("Arange", (0.0, 4.0, 1.0, X), r"the result is \[4\]"),
    ("GatherV2", (X, 1, I32([0, -1]), X.copy()), "507015: .*holds -1, which is outside"),
    ("InplaceIndexFillTensor", (X, 1, [2], 0.0), "holds 2, which is outside"),
    ("Inverse", (np.ones((2, 2)), np.ones((2, 2))), "507015: .*singular"),
    ("RotaryPositionEmbedding", (X, X, X, 2, X), "mode is 2; known values"),
    ("MaxPool", (X, [2, 2], [1, 1], 0, [0, 1, 0, 1], [1, 1], 0, X), "order of four that differ is unknown"),
    ("GroupNorm", (X, None, None, 1, 2, 31, 1, 0.1, X, None, None), r"n, c and hw are \[1, 2, 31\]"),
    ("ForeachMulScalar", ([X, X], np.array(1, F16), [X]), "x has 2 tensors, but out has 1"),
    ("Einsum", ([X], "ab->a", X), "does not fit its term 'ab'"),
    ("FusedInferAttentionScoreV2", attention_arguments(X, X, X, None, X, layout="BNSD"), 'only "BSND"'),
    ("FusedInferAttentionScoreV2", attention_arguments(X, X, X, None, X, window=7), "windows are not offered"),
    ("FusedInferAttentionScoreV2", attention_arguments(X, X, X, None, X, sparse_mode=2), "sparseMode .* must be 0"),
    ("FusedInferAttentionScoreV2", attention_arguments(X, X, X, None, X, mask=X), "attenMask .* must be null"),
    (
        "WeightQuantBatchMatmulV2",
        (ROW, Described(BYTES, (32, 2), (1, 32), 1, INT4), SCALES, None, None, None, None, 0, PAIR),
        r"weight reaches bytes \[0, 33\)",
    ),
    ("WeightQuantBatchMatmulV2", (ROW, BYTES.reshape(16, 2), SCALES, None, None, None, None, 0, PAIR), "weight is u8"),
    (
        "WeightQuantBatchMatmulV2",
        (ROW, Described(BYTES, (32, 2), (1, 32), 0, INT4), SCALES, None, None, None, PAIR, 0, PAIR),
        "bias is not offered",
    ),
]


@pytest.mark.parametrize(("entry", "arguments", "message"), REFUSALS, ids=[message for *_, message in REFUSALS])
def test_refusals(client, entry, arguments, message):
    with pytest.raises(RefusedError, match=message):
        client.call(entry, *arguments)


OVERRUNS = """
import sys, numpy as np, pathlib
from aclnn_client import *
client = Client(pathlib.Path(sys.argv[1]))
for entry, count in (("InplaceOne", 9), ("InplaceOne", 99), ("InplaceZero", 8 + 2**20), ("InplaceZero", 9 + 2**20)):
    block = np.full(8, 7, np.uint8)
    try:
        client.call(entry, Described(block, (count,), (1,)))
    except RefusedError:
        pass
    print(block[0], end="")
"""


@pytest.mark.parametrize(("mode", "results", "warned"), [("", "7777", []), ("warn", "1107", ["One", "Zero"])])
def test_overruns_are_refused_unless_a_warning_is_asked_for(root, mode, results, warned):
    command = [sys.executable, "-B", "-c", OVERRUNS, root]
    environment = os.environ | {"TOLERA_BOUNDS": mode}
    result = subprocess.run(
        command, cwd=Path(__file__).parent, env=environment, capture_output=True, text=True, check=True
    )
    assert result.stdout == results
    lines = result.stderr.splitlines()
    assert [line.split("aclnnInplace")[1].split(": self reaches bytes")[0] for line in lines] == warned
