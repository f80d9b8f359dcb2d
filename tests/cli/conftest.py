"""These tests run the binary that TOLERA names, as a user does."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


class Tolera:
    root = ROOT
    binary = os.path.abspath(os.environ.get("TOLERA", ROOT / "build/develop/src/cli/tolera"))
    validator = jsonschema.Draft202012Validator(SCHEMA)

    def __call__(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "timeout": 120} | options
        return subprocess.run([self.binary, *arguments], check=False, **options)

    def save(self, stem, data):
        """An array as STEM.npy or a dict as STEM.npz."""
        if isinstance(data, dict):
            np.savez(stem, **data)
            return f"{stem}.npz"
        np.save(stem, data)
        return f"{stem}.npy"

    def diff(self, actual, expected, *arguments, **options):
        return self("diff", self.save("actual", actual), self.save("expected", expected), *arguments, **options)

    def parse(self, result):
        """The JSON report of a run, checked against the schema and the exit code."""
        assert result.stderr == ""
        report = json.loads(result.stdout, parse_constant=refuse_constant)
        self.validator.validate(report)
        assert result.returncode == (0 if report["ok"] else 1)
        return report

    def report(self, actual, expected, *arguments):
        return self.parse(self.diff(actual, expected, "--json", *arguments))


@pytest.fixture
def tolera(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return Tolera()


@pytest.fixture
def noise():
    return np.random.default_rng(1).standard_normal((40, 70), np.float32)
