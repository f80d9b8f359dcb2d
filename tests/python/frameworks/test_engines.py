"""The examples of docs/engines.md. Each passes as it stands, and blames a module that is then made wrong."""

import re
import subprocess
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[3] / "docs/engines.md").read_text()

ENGINE = r"""
#include <cmath>
#include <iostream>
#include <vector>
using Row = std::vector<float>;

Row read(size_t count) {
  Row values(count);
  std::cin.read(reinterpret_cast<char*>(values.data()), count * sizeof(float));
  return values;
}

Row linear(const Row& x, size_t in, size_t out) {
  const Row weight = read(in * out), bias = read(out);
  Row y(x.size() / in * out);
  for (size_t i = 0; i < y.size(); ++i) {
    y[i] = bias[i % out];
    for (size_t k = 0; k < in; ++k) y[i] += x[i / out * in + k] * weight[i % out * in + k];
  }
  return y;
}

int main() {
  Row h = read(8 * 64), gain = read(64);
  for (float* row = h.data(); row != h.data() + h.size(); row += 64) {
    float squares = 0;
    for (int k = 0; k < 64; ++k) squares += row[k] * row[k];
    for (int k = 0; k < 64; ++k) row[k] *= gain[k] / std::sqrt(squares / 64 + 1e-6f);
  }
  dump("norm", h);
  dump("up", h = linear(h, 64, 256));
  for (float& value : h) value /= 1 + std::exp(-value);
  dump("act", h);
  dump("down", h = linear(h, 256, 64));
  dump("output", h);
}
"""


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
        Path("engine.cc").write_text(code_of(engine, "cpp") + ENGINE)
        subprocess.run(["c++", "-std=c++20", "engine.cc", "-o", "engine"], check=True)
        arrays = [names["x"].numpy(), *names["weights"].values()]
        subprocess.run(["./engine"], input=b"".join(array.tobytes() for array in arrays), check=True)
    code = code_of(engine)
    exec(code, names)

    up = names["reference"].up
    up.weight.data = up.weight.data * 1.1
    assert eval(code.rpartition("assert ")[2], names).first_jump == "up"
