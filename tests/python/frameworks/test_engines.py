"""The examples of docs/engines.md. Each passes as it stands, and blames a module that is then made wrong."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/engines.md").read_text()


def code_of(heading, language="python"):
    return re.search(rf"# {re.escape(heading)}\n.*?```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("engine", ["ONNX", "JAX", "MLX", "A C++ engine"])
def test_the_example_passes_and_finds_a_fault(engine, tmp_path, monkeypatch):
    if engine == "MLX":
        pytest.importorskip("mlx.core")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code_of("Ports to other engines"), names)
    if engine == "A C++ engine":
        Path("dump.h").write_text(code_of(engine, "cpp"))
        subprocess.run(
            ["c++", "-std=c++20", "-include", "dump.h", ROOT / "examples/engine.cc", "-o", "engine"], check=True
        )
    code = code_of(engine)
    exec(code, names)

    up = names["reference"].up
    up.weight.data = up.weight.data * 1.1
    assert eval(code.rpartition("assert ")[2], names).first_jump == "up"
