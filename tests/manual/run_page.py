"""Runs the examples of one page in the current folder, and checks the output that the page shows."""

import contextlib
import io
import subprocess
import sys
import types
from pathlib import Path

from pages import GAP, blocks_of, shows

# `$?` stays that of the command, so that the next one can show it.
END_OF_COMMAND = "\nstatus=$?; printf '\\0%d\\0' $status; (exit $status)\n"
PROGRAM = """
#include <array>
#include <iostream>
#include <vector>
#include <tolera/gmock.h>
#include <tolera/tolera.h>
int main() {
%s
return testing::UnitTest::GetInstance()->Failed();
}
"""


def run_console(block):
    """Each command with the output that is shown, the output that it printed, and its exit status."""
    script = "".join(command + END_OF_COMMAND for command, _ in block.commands)
    shell = subprocess.run(
        ["bash", "-c", script], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    parts = shell.stdout.split("\0")
    for (command, shown), printed, status in zip(block.commands, parts[:-1:2], parts[1::2], strict=True):
        yield command, shown, printed, int(status)


def run_python(page, block, module):
    # With the page's own line numbers, a traceback points into the page, and Triton finds a kernel's source.
    code = compile("\n" * block.line + block.text, page, "exec")
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, vars(module))
    return output.getvalue()


def run_statements(page, blocks):
    """The C++ blocks that are no whole files, as one function."""
    Path("statements.cc").write_text(
        PROGRAM % "".join(f'#line {each.line + 1} "{page}"\n{each.text}' for each in blocks)
    )
    command = "c++ -std=c++20 statements.cc -o statements $(pkg-config --cflags --libs tolera gmock) && ./statements"
    return subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def faults_of(page):
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    printed = ""
    for block in blocks_of(page):
        where = f"{page.name}:{block.line}"
        if block.file_name:
            Path(block.file_name).write_text(block.text)
        elif block.language == "python":
            printed = run_python(page, block, module)
        elif block.language == "text" and not shows(block.text, printed):
            yield f"{where} shows\n{block.text}but the example before it printed\n{printed}"
        elif block.language == "console":
            for command, shown, printed, status in run_console(block):
                if not shows(shown, printed):
                    yield f"{where} shows\n$ {command}\n{shown}but it printed\n{printed}"
                elif status != 0 and set(shown.split()) <= {GAP}:
                    yield f"{where} does not show that this fails with status {status}:\n$ {command}\n{printed}"
    statements = [block for block in blocks_of(page) if block.language == "cpp" and not block.file_name]
    if statements and (result := run_statements(page, statements)).returncode != 0:
        yield f"the C++ statements of {page.name} fail:\n{result.stdout}"


if __name__ == "__main__":
    sys.exit("\n".join(faults_of(Path(sys.argv[1]))) or 0)
