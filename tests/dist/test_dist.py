"""The installed tree as a client meets it: moved elsewhere, and away from the sources."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
EXAMPLES = HERE.parent.parent / "examples"
LIBRARIES = ["ascendcl", "acl_rt", "nnopbase", "opapi", "opapi_math", "acl_op_compiler", "runtime", "ascend_hal"]
LINK = '-I "$ASCEND_HOME_PATH/include" -L "$ASCEND_HOME_PATH/lib64" -lascendcl -lnnopbase -lopapi'


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(["cmake", "--install", os.environ["BUILD_FOLDER"], "--prefix", folder / "staged"], check=True)
    shutil.copytree(EXAMPLES, folder / "examples")
    return (folder / "staged").rename(folder / "moved here")


def shell(root, command, status=0, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("TOLERA_", "ASCEND_"))}
    result = subprocess.run(
        ["bash", "-euc", f'source "{root}/set_env.sh"; {command}'],
        cwd=root.parent,
        env=environment | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def client(root):
    shell(root, f"cc examples/aclnn/main.c -o client {LINK}")
    return "./client"


def run_c(root, body, **variables):
    includes = '#include <stdio.h>\n#include "acl/acl.h"\n#include "aclnn/acl_meta.h"\n'
    source = f"{includes}int main(void) {{ {body} return 0; }}\n"
    (root.parent / "small.c").write_text(source)
    return shell(root, f"cc small.c -o small {LINK}; ./small", **variables)


def test_exports_are_the_listed_c_functions_and_the_cpp_api(root):
    listing = shell(root, 'nm -DC --defined-only "$ASCEND_HOME/lib64/libtolera.so"').stdout
    exported = {line.split(maxsplit=2)[2] for line in listing.splitlines()}
    assert set((HERE / "c_symbols.txt").read_text().split()) - exported == set()
    others = {name for name in exported if not name.startswith(("acl", "Acl", "tolera::"))}
    assert others == {f"{what} for tolera::Error" for what in ("typeinfo", "typeinfo name", "vtable")}


def test_every_library_name_leads_to_one_file(root):
    paths = [root / folder / f"lib{name}.so" for name in LIBRARIES for folder in ("lib64", "runtime/lib64/stub")]
    assert {path.resolve(strict=True) for path in paths} == {(root / "lib64/libtolera.so").resolve()}
    assert (root / "runtime/include/acl/acl.h").is_file()


@pytest.mark.parametrize("compiler", ["cc -x c -std=c99 -Wstrict-prototypes", "c++ -x c++ -std=c++11"])
def test_each_c_header_compiles_alone(root, compiler):
    headers = sorted(path.relative_to(root / "include") for path in (root / "include").glob("acl*/**/*.h"))
    assert Path("aclnnop/level2/aclnn_isclose.h") in headers
    for index, header in enumerate(headers):
        (root.parent / f"header{index}.txt").write_text(f"#include <{header}>\n#include <{header}>\nint unit;\n")
    shell(root, f'{compiler} -pedantic -Wall -Wextra -Werror -fsyntax-only -I "$ASCEND_HOME/include" header*.txt')


@pytest.mark.parametrize(
    ("folder", "program", "output"),
    [
        ("aclnn", "aclnn_example", "sqrt(10) = 3.16228 is not close to 3.2\nequal: no, mismatches: 1\n"),
        ("rmse", "rmse", "rmse: 2.5\n"),
        ("custom_op", "custom_op", "halfway: 2 15\na quarter of the way: 1 12.5\n"),
    ],
)
def test_examples_build_with_cmake(root, folder, program, output):
    shell(root, f"cmake -G Ninja -S examples/{folder} -B built/{folder}; cmake --build built/{folder}")
    result = shell(root, f"built/{folder}/{program}")
    assert result.stdout.endswith(output)
    assert result.stderr == ""


def test_a_cpp_example_builds_through_the_toolkit_variables(root):
    assert "12.5" in shell(root, f"c++ -std=c++20 examples/custom_op/main.cc -o custom {LINK}; ./custom").stdout


def test_pkg_config_finds_the_tree(root):
    command = 'eval "cc examples/aclnn/main.c -o found $(pkg-config --cflags --libs tolera)"; ./found'
    assert "mismatches: 1" in shell(root, command).stdout


def test_the_command_is_on_the_path(root):
    assert "devices  cpu, cpu\n" in shell(root, "tolera info", ASCEND_RT_VISIBLE_DEVICES="2,3").stdout


def test_the_log_shows_both_phases(root, client):
    assert shell(root, client).stderr == ""
    log = shell(root, client, TOLERA_LOG="debug").stderr
    assert "aclnnIsCloseGetWorkspaceSize(self=f32[6] strides [1], other=f32[6] strides [1], rtol=0.001" in log
    assert "aclnnIsClose(workspace=" in log


def test_the_trace_lists_every_step(root, client):
    shell(root, client, TOLERA_TRACE="trace.json")
    events = json.loads((root.parent / "trace.json").read_text())["traceEvents"]
    assert [event["name"] for event in events] == ["sqrt", "is_close", "equal", "data_compare"]
    step = {"stream": 2, "engine": "vector", "shapes": [[6]] * 3, "dtypes": ["f32", "f32", "bool"], "bytes": 54}
    assert events[1]["args"] == step


def test_the_trace_shows_where_a_chip_leaves_its_ai_core(root):
    shutil.copy(HERE / "roots.c", root.parent)
    shell(root, f"cc roots.c -o roots {LINK}; ./roots", TOLERA_TRACE="trace.json", TOLERA_SOC="Ascend910B1")
    events = json.loads((root.parent / "trace.json").read_text())["traceEvents"]
    assert [event["args"].get("chip_fallback") for event in events] == ["AI CPU", None]


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("TOLERA_DEVICE", "npu", "known values: cpu, cuda"),
        ("TOLERA_LOG", "loud", "known values: trace, debug"),
        ("TOLERA_TRACE", "missing/trace.json", "cannot be written"),
        ("ASCEND_RT_VISIBLE_DEVICES", "0;1", "such as 0,1"),
    ],
)
def test_a_bad_variable_fails_the_first_call(root, client, variable, value, words):
    message = shell(root, client, status=1, **{variable: value}).stderr
    assert f"aclInit: {variable} is '{value}'" in message
    assert words in message


def test_a_create_call_that_gives_null_logs_why(root):
    body = "int64_t dims[] = {2}; float one = 1; aclCreateTensor(dims, 1, ACL_FLOAT, 0, -1, ACL_FORMAT_ND, 0, 0, 0);"
    log = run_c(root, body + "aclCreateScalar(&one, ACL_DT_UNDEFINED);").stderr
    assert "aclCreateTensor failed: offset is -1" in log
    assert "has no data type: the caller gave ACL_DT_UNDEFINED" in log


def test_finalize_logs_blocks_never_freed(root):
    body = "void* p; aclInit(0); aclrtSetDevice(0); aclrtMalloc(&p, 77, 0); aclrtMalloc(&p, 88, 0); aclrtFree(p);"
    log = run_c(root, body + "aclFinalize(); aclInit(0); aclFinalize();").stderr
    assert log.count("never freed") == 1
    assert "77 bytes of device memory" in log


def test_a_program_may_end_with_work_queued(root):
    body = "void* p; aclrtSetDevice(0); aclrtMalloc(&p, 1 << 24, 0); int failed = 0;"
    body += 'for (int i = 0; i < 99; ++i) failed += aclrtMemsetAsync(p, 1 << 24, i, 1 << 24, 0); printf("%d", failed);'
    assert run_c(root, body).stdout == "0"


def test_every_function_survives_null_arguments(root):
    command = f'"{sys.executable}" "{HERE}/call_with_nulls.py" "{HERE}/c_symbols.txt"'
    messages = json.loads(shell(root, command).stdout)
    takes_nulls = re.compile(
        r"acl(nn)?(Init|Finalize)|aclDestroy(Tensor|Scalar|Int|Float|Bool).*|aclopDestroyAttr|acl(op)?Create.*"
        r"|aclDataTypeSize|aclFloat.*|aclGetRecentErrMsg|aclrt(GetSocName|SetDevice|ResetDevice.*|Memcpy.*|Memset.*)"
        r"|aclrtSynchronize(Device|Stream.*)"
    )
    assert [name for name, message in messages.items() if not message and not takes_nulls.fullmatch(name)] == []


def test_finalize_needs_no_init(root):
    assert run_c(root, 'printf("%d ", aclFinalize()); printf("%d", aclFinalize());').stdout == "0 100037"


def test_sample_builds_learn_the_processor(root):
    assert shell(root, 'echo "$CPU_ARCH"').stdout.strip() == os.uname().machine
