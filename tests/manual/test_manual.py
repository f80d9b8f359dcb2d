"""Every example of the README and the manual runs, and prints what its page shows.

TOLERA is the command. TOLERA_DIST is the installed tree, without which the pages that compile a program are skipped.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pages import PAGES, ROOT, blocks_of, shows

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)

# The only commands that may stand in an `sh` block, which is not run.
NOT_RUN = {
    "installs or downloads": r"(python -m )?pip install|git clone|hf download|source build/dist/set_env\.sh|cd tolera$",
    "builds or tests the project": r"make\b|ctest|cmake .*(--preset|build/)|\.ci/|build/\w+/(tests|bench)/",
    "needs a GPU": r"build/gpu-bundle/run",
}
COMPILES = re.compile(r"^\$ (cc|c\+\+|cmake) ", re.MULTILINE)


def unchecked_blocks(page):
    blocks = blocks_of(page)
    for block in blocks:
        where = f"{page.name}:{block.line}"
        if block.file_name:
            later = (each.text for each in blocks if each.line > block.line and each.language != "sh")
            name = "$ cmake " if block.file_name == "CMakeLists.txt" else block.file_name
            if not any(name in text for text in later):
                yield f"{where}: no later example uses {block.file_name}"
        elif block.language == "sh":
            lines = re.sub(r"(^|\s)#.*|\\\n|\b[A-Z_]+=(\"[^\"]*\"|\S*)", "", block.text, flags=re.MULTILINE)
            for command in filter(None, map(str.strip, re.split(r"&&|[;|\n]", lines))):
                if not any(re.match(pattern, command) for pattern in NOT_RUN.values()):
                    yield f"{where}: `{command}` belongs in a console block, where it is run"
        elif block.language not in ("python", "console", "text", "cpp"):
            yield f"{where}: this ```{block.language} block is neither run nor saved as a file"


def run_page(page, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    command = [sys.executable, "-B", Path(__file__).with_name("run_page.py"), page]
    if any(block.language == "cpp" or COMPILES.search(block.text) for block in blocks_of(page)):
        if "TOLERA_DIST" not in os.environ:
            pytest.skip("TOLERA_DIST is not set")
        (folder / "build").mkdir()
        (folder / "build/dist").symlink_to(Path(os.environ["TOLERA_DIST"]).resolve(strict=True))
        command = ["bash", "-c", 'source build/dist/set_env.sh && exec "$@"', "bash", *command]
    programs = [Path(os.environ["TOLERA"]).resolve(strict=True).parent, Path(sys.executable).parent, os.environ["PATH"]]
    packages = map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(":")))
    environment = os.environ | {"PATH": ":".join(map(str, programs)), "PYTHONPATH": ":".join(packages)}
    environment |= {"TRITON_INTERPRET": "1", "JAX_PLATFORMS": "cpu"}
    environment["PYTEST_PLUGINS"] = "_tolera_pytest"  # a build tree has no entry point for it
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@each_page
def test_no_example_escapes_the_test(page):
    if faults := list(unchecked_blocks(page)):
        pytest.fail("\n".join(faults), pytrace=False)


@each_page
def test_the_examples_print_what_is_shown(page, tmp_path):
    result = run_page(page, tmp_path)
    if result.returncode != 0:
        pytest.fail(result.stderr, pytrace=False)


@pytest.mark.parametrize(
    ("shown", "printed", "is_right"),
    [
        ("a\n...\nd", "a\nb\n\nc\nd", True),
        ("a ... d\n...", "a b   c d", True),
        ("a\nc", "a\nb\nc", False),
        ("a", "a\nb", False),
        ("b", "a\nb", False),
        ("...\nb\n...\na\n...", "a\nb", False),
        ("1,305 of 4,000", "1,306 of 4,000", False),
        ("[:, 224:233]", "[:, 224:232]", False),
        ("layers.30.1 f32", "layers.30.2 f32", False),
        ("4.52 times, (3.9%) 1e-05 1", "4.49 times, (4%) 9.9e-06 0.998", True),
        ("139 times", "141 times", True),
        ("4.52 times", "5.2 times", False),
        ("1.19e+05 times", "1.19e+06 times", False),
        ("expected times 1.012", "expected times 1.02", False),
        ("-2.83", "2.83", False),
        ("took 12 ms", "took 1.5 s", True),
    ],
)
def test_shown_output_is_held_to_the_printed(shown, printed, is_right):
    assert shows(shown, printed) is is_right


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("```python\nx = 2\n```\n```python\nprint(x)\n```\n```text\n3\n```\n", "page.md:7 shows"),
        ("```python\n\n1 / 0\n```\n", 'page.md", line 3'),
        ("```text\nPASS\n```\n", "page.md:1 shows"),
        ("```console\n$ echo 1\n1\n$ echo 2\n3\n```\n", "$ echo 2\n3\nbut it printed\n2"),
        ("```console\n$ tolera diff a.npy b.npy\n...\n```\n", "fails with status 2"),
        ("```sh\nmake dist && tolera diff a.npy b.npy  # a comment\n```\n", "`tolera diff a.npy b.npy` belongs"),
        ("```cpp\nEXPECT_EQ(1, 2);\n```\n", "page.md:2: Failure"),
        ("```py\n1 / 0\n```\n", "neither run nor saved"),
        ("```cpp\n// main.cc\nint main() {}\n```\n", "no later example uses main.cc"),
    ],
)
def test_a_wrong_page_is_caught(text, says, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(text)
    assert says in "".join(unchecked_blocks(page)) + run_page(page, tmp_path).stderr
