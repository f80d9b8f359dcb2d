"""The build's guard on the layers, tried on small projects of their own."""

import subprocess
from pathlib import Path

import pytest

CMAKE_FOLDER = Path(__file__).resolve().parents[2] / "cmake"
USES = {"base": "", "middle": "base", "aside": "base", "top": "middle"}


def run(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def configure(root, uses):
    lines = ["cmake_minimum_required(VERSION 3.25)", "project(layers CXX)", "set(TOLERA_DEVELOP ON)"]
    lines += [f'include("{CMAKE_FOLDER / name}.cmake")' for name in ("Compiler", "Unity", "Layers")]
    for layer, below in uses.items():
        folder = root / "src" / layer
        (folder / "inner").mkdir(parents=True)
        for name in ("own.h", "own.cc", "inner/deep.h"):
            (folder / name).touch()
        (folder / "CMakeLists.txt").write_text(f"tolera_layer({layer} SOURCES own.cc USES {below})")
        lines.append(f"add_subdirectory(src/{layer})")
    (root / "CMakeLists.txt").write_text("\n".join(lines))
    return run("cmake", "-G", "Ninja", "-S", root, "-B", root / "build")


@pytest.fixture(scope="module")
def build_with(tmp_path_factory):
    root = tmp_path_factory.mktemp("layers")
    assert configure(root, USES).returncode == 0

    def build(file, text):
        (root / "src" / file).write_text(text + "\n")
        result = run("cmake", "--build", root / "build")
        (root / "src" / file).write_text("")
        return result

    return build


def test_a_layer_includes_what_it_reaches(build_with):
    headers = ['"own.h"', '"top/inner/deep.h"', '"middle/own.h"', '"base/own.h"', "<sys/types.h>"]
    result = build_with("top/own.cc", "".join(f"#include {name}\n" for name in headers) + '// #include "aside/own.h"')
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    "file, line, header",
    [
        ("base/own.cc", '#include "top/own.h"', "top/own.h"),
        ("top/own.h", "int a[1];\n  #  include <aside/inner/deep.h>", "aside/inner/deep.h"),
        ("middle/inner/new.h", '#include "../../top/own.h"', "top/own.h"),
        ("middle/own.cc", '#include "base/../aside/own.h"', "aside/own.h"),
    ],
)
def test_any_other_include_fails_the_build(build_with, file, line, header):
    result = build_with(file, line)
    assert result.returncode != 0
    assert f"{file} includes {header}, but {file.split('/')[0]} does not use {header.split('/')[0]}" in result.stdout


def test_a_layer_may_not_use_a_later_one(tmp_path):
    result = configure(tmp_path, {"base": "top", "top": ""})
    assert result.returncode != 0
    assert "base may use only layers that come before it" in result.stdout
