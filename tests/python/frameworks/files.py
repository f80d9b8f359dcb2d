"""Runs the command on files that other packages wrote."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import torch

TOLERA = os.path.abspath(os.environ.get("TOLERA", Path(__file__).resolve().parents[3] / "build/develop/src/cli/tolera"))


def run(*arguments):
    return subprocess.run(
        [TOLERA, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=60, check=False
    )


def report(actual, expected, *options):
    result = run("diff", actual, expected, "--json", "--exact", *options)
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)


def failing(actual, expected, *options):
    return [tensor["name"] for tensor in report(actual, expected, *options)["tensors"] if not tensor["ok"]]


def refusal(path, *options):
    result = run("diff", path, path, *options)
    assert result.returncode == 2, result.stdout
    return result.stderr


def assert_holds(path, arrays, *options):
    """The file has just these names, shapes and values, and a change to any of them shows."""
    arrays = {name: a.detach().numpy() if torch.is_tensor(a) else np.asarray(a) for name, a in arrays.items()}
    reference = Path(path).with_name("reference.npz")
    np.savez(reference, **arrays)
    same = report(path, reference, *options)
    assert {tensor["name"]: tensor["status"] for tensor in same["tensors"]} == dict.fromkeys(arrays, "close")
    np.savez(reference, **{name: array == 0 for name, array in arrays.items()})
    assert set(failing(path, reference, *options)) == {name for name, array in arrays.items() if array.size > 0}
    return same
