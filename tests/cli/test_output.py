"""Terminals, report files, and what happens when writing or running fails."""

import json
import os
import pty
import resource
import select
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

ONES = np.ones(4, np.float32)


def limited(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


@pytest.fixture
def terminal():
    ends = pty.openpty()
    yield ends
    for end in ends:
        os.close(end)


def read_until(descriptor, wanted):
    text = b""
    while wanted not in text:
        assert select.select([descriptor], [], [], 60)[0], text
        text += os.read(descriptor, 4096)
    return text


@pytest.mark.parametrize("environment, colour", [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_on_a_terminal(tolera, terminal, environment, colour):
    tolera.diff(ONES, ONES, stdout=terminal[1], env=os.environ | environment)
    assert (b"\x1b[" in read_until(terminal[0], b"agree")) == colour


def test_names_never_reach_the_terminal_raw(tolera):
    name = "a\x1b[2J\x9b\u202e\rb"
    header = json.dumps({name: {"dtype": "F32", "shape": [4], "data_offsets": [0, 16]}}).encode()
    Path("odd.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + ONES.tobytes())
    for arguments in (
        ["diff", "odd.safetensors", tolera.save("nameless", -ONES)],
        ["diff", "odd.safetensors", tolera.save("named", {"other": ONES})],
        ["show", "odd.safetensors"],
        ["show", name],
    ):
        result = tolera(*arguments)
        text = result.stdout + result.stderr
        assert r"a\x1b[2J\x9b\u202e\rb" in text
        assert text.isascii() and "\x1b" not in text
    assert tolera.parse(tolera("diff", "odd.safetensors", "nameless.npy", "--json"))["tensors"][0]["name"] == name


def test_a_file_name_that_is_not_utf8(tolera):
    os.mkdir("dump")
    tolera.save(os.fsdecode(b"dump/x\xff"), ONES)
    assert r"x\xff.npy" in tolera("diff", "dump", "dump", "--html", "report.html").stdout
    assert r"x\\xff.npy" in Path("report.html").read_text("utf-8")
    assert tolera.parse(tolera("diff", "dump", "dump", "--json"))["tensors"][0]["name"] == "x\ufffd.npy"


def test_a_long_run_shows_progress_and_ctrl_c_leaves_no_report(tolera, terminal):
    with open("huge.bin", "wb") as file:
        file.write(b"\x01\x02\x03\x04")
        file.truncate(1 << 40)  # sparse
    command = [tolera.binary, "diff", "huge.bin", "huge.bin", "--dtype", "f64", "--threads", "1", "--html", "r.html"]
    # A test run in the background would otherwise ignore Ctrl-C.
    command = ["env", "--default-signal=INT", *command]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal[1]) as process:
        try:
            read_until(terminal[0], b"s left")
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == (b"", -signal.SIGINT)
    os.remove("huge.bin")
    assert os.listdir() == []


@pytest.mark.parametrize("arguments", ["diff x.npy x.npy", "diff x.npy x.npy --json", "show x.npy", "info", "--help"])
def test_a_full_disk_is_trouble(tolera, arguments):
    tolera.save("x", ONES)
    with open("/dev/full", "w") as full:
        result = tolera(*arguments.split(), stdout=full)
    assert result.returncode == 2
    assert "No space left" in result.stderr


@pytest.mark.parametrize("default_signals, code", [(True, -signal.SIGPIPE), (False, 2)])
def test_a_closed_pipe_is_no_success(tolera, default_signals, code):
    reader, writer = os.pipe()
    os.close(reader)
    assert tolera.diff(ONES, ONES, stdout=writer, restore_signals=default_signals).returncode == code
    os.close(writer)


def test_a_failed_write_keeps_the_earlier_page(tolera):
    Path("report.html").write_text("earlier")
    result = tolera.diff(ONES, ONES, "--html", "report.html", preexec_fn=limited(resource.RLIMIT_FSIZE, 1000))
    assert result.returncode == 2
    assert "report.html" in result.stderr
    assert Path("report.html").read_text() == "earlier"
    assert sorted(os.listdir()) == ["actual.npy", "expected.npy", "report.html"]


def test_a_page_is_replaced_through_its_link(tolera):
    Path("real.html").write_text("earlier")
    os.chmod("real.html", 0o600)
    os.symlink("real.html", "link.html")
    assert tolera.diff(ONES, ONES, "--html", "link.html").returncode == 0
    assert os.path.islink("link.html")
    assert os.stat("real.html").st_mode & 0o777 == 0o600
    assert Path("real.html").read_text().endswith("</html>\n")


def test_a_page_can_go_down_a_pipe(tolera):
    os.mkfifo("pipe")
    with subprocess.Popen(["timeout", "60", "cat", "pipe"], stdout=subprocess.PIPE) as reader:
        assert tolera.diff(ONES, ONES, "--html", "pipe").returncode == 0
        assert reader.stdout.read().endswith(b"</html>\n")


@pytest.mark.parametrize("target", ["ref.npy", "./dump/../ref.npy", "link.html", "dump/x.npy", "dump", "no/r.html", ""])
def test_a_page_never_replaces_data(tolera, target):
    os.mkdir("dump")
    inputs = [Path(tolera.save(stem, ONES)) for stem in ("dump/x", "ref")]
    before = [path.read_bytes() for path in inputs]
    os.symlink("dump/x.npy", "link.html")
    result = tolera("diff", "dump", "ref.npy", "--html", target)
    assert (result.returncode, result.stdout) == (2, "")
    assert "cannot write the report" in result.stderr
    assert [path.read_bytes() for path in inputs] == before


def test_many_files_with_few_descriptors(tolera):
    os.mkdir("dump")
    for i in range(300):
        tolera.save(f"dump/t{i}", ONES)
    result = tolera("diff", "dump", "dump", "--threads", "4", preexec_fn=limited(resource.RLIMIT_NOFILE, 32))
    assert result.stdout.startswith("PASS  all 300 tensors agree")


def test_running_out_of_memory_is_trouble(tolera):
    if b"san_init" in Path(tolera.binary).read_bytes():
        pytest.skip("a sanitizer needs more address space than this test allows")
    path = tolera.save("many", {f"t{i}": ONES for i in range(5000)})
    outcomes = set()
    for mebibytes in range(16, 256, 2):
        limit = limited(resource.RLIMIT_AS, mebibytes << 20)
        if tolera("--version", preexec_fn=limit).returncode != 0:
            continue  # too little even to load the program
        result = tolera("diff", path, path, "--quiet", "--html", "report.html", preexec_fn=limit)
        if result.returncode == 0:
            break
        assert result.returncode == 2, result.stderr
        assert os.listdir() == [path]
        outcomes.add(result.stderr)
    assert "tolera: out of memory\n" in outcomes
    assert '"t4999"' in Path("report.html").read_text()
