"""recording-1 was written by tolera.record in version 1 of the format. It must stay readable, so never rewrite it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

SAMPLE = Path(__file__).parent / "recording-1"
INDEX = Path("run/tolera-recording.json")
X = np.float32([[-1, 2], [3, -4]])
OUTPUTS = {
    "z": 2 * X,
    "a": np.maximum(2 * X, 0),
    "z#2": np.maximum(4 * X, 0),
    "output": np.float32(20),
    "output.1": X > 0,
}


@pytest.fixture
def edit_index(tolera):
    shutil.copytree(SAMPLE, "run")
    return lambda **changes: INDEX.write_text(json.dumps(json.loads(INDEX.read_text()) | changes))


@pytest.mark.parametrize("path", [SAMPLE, SAMPLE / INDEX.name])
def test_version_1_is_read_in_its_order(tolera, path):
    report = tolera.parse(tolera("diff", path, tolera.save("outputs", OUTPUTS), "--exact", "--strict", "--json"))
    assert report["ok"] and report["order"] == "execution"
    assert [tensor["name"] for tensor in report["tensors"]] == list(OUTPUTS)
    assert report["tensors"][0]["actual"]["dtype"] == "bf16"


def test_what_a_kill_leaves_opens_and_says_so(tolera, edit_index):
    edit_index(state="incomplete", shards=json.loads(INDEX.read_text())["shards"][:1])
    Path("run/.0123456789abcdef.partial").write_bytes(Path("run/shard-00001.safetensors").read_bytes()[:-3])
    report = tolera.parse(tolera("diff", "run", SAMPLE, "--allow-missing", "--json"))
    assert [tensor["name"] for tensor in report["tensors"] if tensor["actual"]] == ["z"]
    assert [caveat["kind"] for caveat in report["caveats"]] == ["incomplete"] and not report["ok"]
    assert "incomplete" in tolera("show", "run").stdout
    assert json.loads(tolera("show", "run", "--json").stdout)["incomplete"]


@pytest.mark.parametrize("sides", [("run", SAMPLE), (SAMPLE, "run"), ("run", "run")])
@pytest.mark.parametrize("options", [[], ["--noise"], ["--exact"], ["--only", "z"]])
def test_an_incomplete_recording_fails_though_its_tensors_agree(tolera, edit_index, sides, options):
    assert tolera("diff", *sides, *options).returncode == 0
    edit_index(state="incomplete")
    result = tolera("diff", *sides, *options)
    verdict = result.stdout.splitlines()[0]
    assert result.returncode == 1 and verdict.startswith("FAIL") and "incomplete" in verdict
    assert result.stdout.count("is incomplete") == sides.count("run")


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({"version": 2}, "version 2 of the format"),
        ({"version": None}, "states no version"),
        ({"state": "done"}, "whether it is complete"),
        ({"state": "incomplete", "shards": []}, "incomplete: it ended before its first tensor"),
        ({"shards": [{"file": "shard-9.safetensors", "tensors": ["z"]}]}, "is missing"),
        ({"shards": [{"file": "../x", "tensors": ["z"]}]}, "no name of a file beside it"),
        ({"shards": [{"file": "tolera-recording.json", "tensors": ["z"]}]}, "where a file of tensors is expected"),
        ({"shards": [{"file": "shard-00000.safetensors", "tensors": ["y"]}]}, "'y' is not in its shard"),
        ({"shards": [{"file": "shard-00000.safetensors", "tensors": []}]}, "which the index lacks"),
    ],
)
def test_a_damaged_recording_is_refused(tolera, edit_index, changes, text):
    edit_index(**changes)
    result = tolera("diff", "run", SAMPLE)
    assert result.returncode == 2 and text in result.stderr
