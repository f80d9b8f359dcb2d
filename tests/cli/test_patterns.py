"""Patterns that only files can show, and the keys of each kind in the JSON."""

import numpy as np


def patterns_of(report):
    return {
        tensor["name"]: [{key: value for key, value in own.items() if key != "text"} for own in tensor["patterns"]]
        for tensor in report["tensors"]
    }


def test_raw_data_is_tried_in_other_orders_of_its_partners_shape(tolera):
    nchw = np.random.default_rng(1).standard_normal((2, 3, 5, 7), np.float32)
    nchw.transpose(0, 2, 3, 1).tofile("nhwc.bin")
    np.save("nchw.npy", nchw)
    for files, axes in (("nhwc.bin", "nchw.npy"), [0, 3, 1, 2]), (("nchw.npy", "nhwc.bin"), [0, 2, 3, 1]):
        (tensor,) = tolera.parse(tolera("diff", *files, "--dtype", "f32", "--json"))["tensors"]
        (pattern,) = tensor["patterns"]
        assert (pattern["kind"], pattern["axes"]) == ("permuted", axes)
        assert "[2, 5, 7, 3]" in pattern["text"]


def test_the_keys_of_each_kind_fit_the_schema(tolera, noise):
    tiles = noise.copy()
    tiles[:8, :8], tiles[16:24, 32:40] = 9 + noise[:8, :8], 9 + noise[8:16, :8]
    half = noise.astype(np.float16)
    with np.errstate(over="ignore"):
        overflowed = (noise * 30_000).astype(np.float16)
    pairs = {
        "reordered": (np.roll(noise, 20, 0), noise),
        "reversed": (noise[:, ::-1], noise),
        "slice_scaled": (noise * np.exp(noise[0]), noise),
        "slice_offset": (noise + noise[:, :7].repeat(10, 1), noise),
        "low_rank": (noise + noise[:, :3] @ noise[:3], noise),
        "boxes": (tiles, noise),
        "overflow": (overflowed, noise * 30_000),
        "reinterpreted": (half.view(np.uint16), half),
        "padded": (noise[:30], noise),
        "reshaped": (noise[None], noise),
        "first": (noise[0], noise[0]),
        "second": (noise[0], noise[1]),
    }
    report = tolera.report(*({name: pair[side] for name, pair in pairs.items()} for side in (0, 1)))
    assert patterns_of(report) == {
        "reordered": [{"kind": "reordered", "axis": 0}],
        "reversed": [{"kind": "reversed", "axes": [1]}],
        "slice_scaled": [{"kind": "slice_scaled", "axes": [1]}],
        "slice_offset": [{"kind": "slice_offset", "axes": [0, 1], "group": [1, 10]}],
        "low_rank": [{"kind": "low_rank", "rank": 3}],
        "boxes": [{"kind": "boxes", "boxes": [[[0, 8], [0, 8]], [[16, 24], [32, 40]]]}],
        "overflow": [{"kind": "overflow", "dtype": "f16"}, {"kind": "nonfinite"}],
        "reinterpreted": [{"kind": "reinterpreted"}],
        "padded": [{"kind": "padded", "ranges": [[0, 30], [0, 70]]}],
        "reshaped": [{"kind": "reshaped"}],
        "first": [],
        "second": [{"kind": "other_tensor", "name": "first"}],
    }
