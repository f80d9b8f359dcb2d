"""Outside programs are written against the options and the JSON report. Both may grow; neither may shrink or change."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent


def test_the_options_are_those_on_record(tolera):
    commands = re.findall(r"^  ([a-z]+) ", tolera("--help").stdout, re.MULTILINE)
    offered = []
    for command in commands:
        help_text = tolera(command, "--help").stdout
        for short, option in re.findall(r"^ +(?:(-\w), *)?(--[\w-]+(?: \S+)?)", help_text, re.MULTILINE):
            offered += [f"{command} {spelling}" for spelling in (short, option) if spelling]
    assert sorted(offered) == (HERE / "options.txt").read_text().splitlines()


def test_the_manual_names_every_option(tolera):
    manual = (tolera.root / "docs/command.md").read_text()
    options = {line.split()[1] for line in (HERE / "options.txt").read_text().splitlines()}
    assert [option for option in options - {"-h", "--help"} if f"`{option}" not in manual] == []


def every_kind_of_tensor():
    e = (np.arange(1, 1025, dtype=np.float32).reshape(32, 32) ** 2 % 1021 + 1) / 7

    def changed(where, values):
        a = e.copy()
        a[where] = values
        return a

    faults = {
        "close": e,
        "tail": changed(np.s_[:, 30:], 0),
        "periodic": changed(np.s_[:, 1::4], e[::-1, 1::4] + 200),
        "transposed": e.T,
        "shifted": np.roll(e, 1, axis=1),
        "scaled": 2 * e,
        "offset": e + 8,
        "rounded": e.astype(np.float16).astype(np.float32),
        "nonfinite": changed(([0, 9], [5, 20]), [np.nan, -np.inf]),
        "shape": e[:3],
    }
    pairs = {name: (a, e) for name, a in faults.items()}
    pairs["zeros"] = (np.zeros(2), np.zeros(2))
    pairs["wide"] = (np.uint64([2**64 - 1]), np.uint64([2**64 - 2]))
    pairs["complex"] = (np.complex64([1 + 2j]), np.complex64([1 - 2j]))
    actual, expected = ({name: pair[side] for name, pair in pairs.items()} for side in (0, 1))
    return actual | {"extra": e}, expected | {"lost": e}


def assert_still_holds(stored, current, path="report"):
    """New keys and patterns are welcome, and prose may be reworded."""
    if isinstance(stored, dict):
        for key in stored.keys() - {"text"}:
            assert key in current, f"{path}.{key} is gone"
            value = current[key]
            if key == "patterns":
                kinds = {pattern["kind"]: pattern for pattern in value}
                value = [kinds.get(pattern["kind"], {}) for pattern in stored[key]]
            if key == "worst":  # how many are listed is no promise
                value = value[: len(stored[key])]
            assert_still_holds(stored[key], value, f"{path}.{key}")
    elif isinstance(stored, list):
        assert len(current) == len(stored), path
        for i, (old, new) in enumerate(zip(stored, current, strict=True)):
            assert_still_holds(old, new, f"{path}[{i}]")
    else:
        assert current == (pytest.approx(stored, rel=1e-5) if isinstance(stored, float) else stored), path


def test_a_stored_report_still_holds(tolera):
    stored = json.loads((HERE / "report-schema-1.json").read_text())
    tolera.validator.validate(stored)
    rtols, atols = ("1.3e-6", "zeros=1e-7", "wide=0"), ("1e-5", "zeros=1e-7", "wide=0")
    tolerances = [f"--rtol={rtol}" for rtol in rtols] + [f"--atol={atol}" for atol in atols]
    assert_still_holds(stored, tolera.report(*every_kind_of_tensor(), *tolerances))


def test_the_schema_describes_every_key(tolera):
    report = tolera.report(np.zeros(1), np.ones(1), "--max-ulp", "1")
    schema = tolera.validator.schema
    assert list(report) == [key for key in schema["properties"] if key != "kernel"]  # only check_kernel has that
    assert list(report["tensors"][0]) == list(schema["$defs"]["tensor"]["properties"])
