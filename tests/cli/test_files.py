"""Files as users leave them: written twice, among litter, partly unreadable, or with more in them than tensors."""

import argparse
import io
import json
import os
import pickle
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pytest

ONES = np.ones(4, np.float32)


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)


def checkpoint(path, content, protocol=2):
    """The container of torch.save, with NumPy arrays for tensors."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps(content, protocol))
    return path


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, "<xml/>")
    return buffer.getvalue()


@pytest.fixture
def folders(tolera):
    for side in "ae":
        write(f"{side}/x.npy", npy(ONES))


def caveats(tolera, *arguments):
    report = tolera.parse(tolera("diff", *arguments, "--json"))
    assert report["ok"]
    return [(caveat["kind"], caveat["text"]) for caveat in report["caveats"]]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(
    "archives",
    [
        [{"w": ONES}, {"w": 2 * ONES}],
        [{"w": ONES, "v": ONES}, {"u": ONES}],
        [{"w": ONES}, {"w": np.arange(50_000)}],
        [{"w": ONES}, {}],
        [{}, {"w": ONES}],
        [{"w": ONES}] * 3,
    ],
)
def test_archives_in_a_row_are_refused(tolera, save, archives):
    with open("twice.npz", "wb") as file:
        for arrays in archives:
            save(file, **arrays)
    result = tolera("diff", "twice.npz", "twice.npz", "--dtype", "u8")
    assert result.returncode == 2
    assert "several" in result.stderr or "no tensors" in result.stderr


def test_an_array_that_holds_an_archive_is_read(tolera):
    data = {"zip": np.frombuffer(zipped("a"), np.uint8)}
    assert tolera.report(data, data)["ok"]


@pytest.mark.parametrize("name", ["ids.i32", "ids.INT32"])
@pytest.mark.parametrize("option", [["--dtype", "f32"], []])
def test_an_extension_that_states_a_dtype_wins(tolera, name, option):
    write(f"a/{name}", np.int32([1, 2, 3]).tobytes())
    write(f"e/{name}", np.int32([1, 2, 4]).tobytes())
    for sides in (["a", "e"], [f"a/{name}", f"e/{name}"]):
        (tensor,) = tolera.parse(tolera("diff", *sides, "--json", *option))["tensors"]
        assert (tensor["actual"]["dtype"], tensor["mismatches"]) == ("i32", 1)


def test_an_extension_does_not_turn_text_into_raw_data(tolera):
    write("x.fp32", "1.0 2.0\n")
    assert "needs --dtype" in tolera("show", "x.fp32").stderr
    assert json.loads(tolera("show", "x.fp32", "--dtype", "u8", "--json").stdout)["tensors"][0]["dtype"] == "f32"


def test_a_file_that_does_not_fit_its_extension_is_not_read_as_floats(tolera):
    write("ids.i64", bytes(12))
    assert "does not fit dtype i64" in tolera("show", "ids.i64", "--dtype", "f32").stderr
    assert tolera("show", "ids.i64", "--dtype", "u8").returncode == 0


def test_one_error_names_all_that_cannot_be_read_and_its_advice_works(tolera):
    hidden = np.ma.array(ONES)
    checkpoint("a.pt", {"w": ONES, "it's": hidden, "-x": hidden})
    checkpoint("e.pt", {"w": ONES, "it's": hidden, "$HOME\n": hidden})
    result = tolera("diff", "a.pt", "e.pt")
    assert result.returncode == 2
    skips = result.stderr[result.stderr.index("(--skip") + 1 : result.stderr.index(" leaves them all out")]
    assert os.system(f"bash -c {shlex.quote(f'{shlex.quote(tolera.binary)} diff a.pt e.pt -q {skips}')}") == 0


@pytest.mark.parametrize(
    "glob, code",
    [
        ("state.*", 0),
        ("state.w", 0),
        ("*.w", 2),
        ("hyper*", 2),
        ("hyper.metric.#1.total", 2),
        ("masked", 2),
        ("a.b", 2),
    ],
)
def test_only_excuses_what_it_cannot_match(tolera, glob, code):
    content = {"state": {"w": ONES}, "hyper": {"metric": {frozenset(): ONES}}, "masked": np.ma.array(ONES)}
    path = checkpoint("a.pt", content | {"a": {"b": ONES}, "a.b": ONES})
    assert tolera("diff", path, path, "--only", glob, "--only", "state.w").returncode == code
    assert tolera("show", path, "--only", glob, "--only", "state.w").returncode == code


@pytest.mark.usefixtures("folders")
def test_only_excuses_the_files_that_it_cannot_match(tolera):
    for side in "ae":
        np.savez(f"{side}/model.npz", w=ONES)
        write(f"{side}/cut.npy", npy(ONES)[:-1])
        write(f"{side}/optimizer.pt", "")
    for glob in ("x", "x.npy", "w", "model:*"):
        report = tolera.parse(tolera("diff", "a", "e", "--only", glob, "--json"))
        assert (len(report["tensors"]), report["passed_over"]) == (1, ["cut.npy", "optimizer.pt"])
    for glob in ("cut", "*.npy", "optimizer:state.*", "*w"):
        assert tolera("diff", "a", "e", "--only", "x", "--only", glob).returncode == 2
    assert "--skip 'cut.npy' --skip 'optimizer.pt'" in tolera("diff", "a", "e").stderr


ORDINARY = {
    "latest": "global_step1000",
    "latest_checkpointed_iteration.txt": "1000",
    "checkpoint": 'model_checkpoint_path: "ckpt-1"\n',
    "_SUCCESS": "",
    "._SUCCESS.crc": b"crc\0\0\0\2\0",
    "run.done": "",
    "runs/events.out.tfevents.1700000000.host.123.0": b'\x18\0\0\0\0\0\0\0\xa3\x7fK"',
    "__pycache__/dump.cpython-311.pyc": b"\xa7\r\r\n\0\0\0\0",
    "__MACOSX/._x.npy": b"\0\5\x16\7\0\2",
    "._x.npy": b"\0\5\x16\7\0\2",
    ".DS_Store": b"\0\0\0\1Bud1",
    ".git/objects/x.npy": npy(ONES),
    "__init__.py": "",
    "paper.pdf": b"%PDF-1.7\n\xe2\xe3\0\1",
    "notes.docx": zipped("word/document.xml"),
    "kernel.so": b"\x7fELF\2\1\1\0\0",
    "desktop.ini": "[.ShellClassInfo]\r\n".encode("utf-16"),
    "Thumbs.db": b"\xd0\xcf\x11\xe0\0\0",
    "x.npy:Zone.Identifier": "[ZoneTransfer]\r\nZoneId=3",
    "config.json": json.dumps({"suppress_tokens": list(range(99))}),
    "params.json": '{"dim": 4096, "n_layers": 32}',
    "added_tokens.json": '{"<|0.00|>": 50364, "<|0.02|>": 50365}',
    "vocab.json": '{"a": 0, "b": 1}',
    "merges.txt": "1 2\n3 4\n",
    "trainer_state.json": '{"log_history": [{"loss": 7.9, "step": 1}]}',
    "eval_results.json": '{"epoch": 1.0, "eval_loss": 0.7}',
    "config_sentence_transformers.json": '{"max_length": 256}',
    "flags.json": '{"cased": true, "fast": false}',
    "README.md": "| 1 | 2 |\n",
    "notes.txt": "Dumped on 2024-01-01 at 12:00:00 with seed 1, after the fix.\n",
    "train.log": "step 1 loss 7.9\n",
}


@pytest.mark.usefixtures("folders")
@pytest.mark.parametrize("option", [[], ["--dtype", "f32"]])
def test_ordinary_files_neither_stop_a_folder_nor_raise_a_caveat(tolera, option):
    for name, content in ORDINARY.items():
        write(f"a/{name}", content)
    checkpoint("a/training_args.bin", argparse.Namespace(seed=1))
    assert caveats(tolera, "a", "e", *option) == []


DUMPS = {
    "out.txt": lambda x: f"1.5e-03 {x}\n",
    "out.csv": lambda x: f"a;b\r\n0,5;{x}\r\n",
    "loss.txt": lambda x: f"loss:{x}",
    "windows.txt": lambda x: f"{x}\r\n".encode("utf-16"),
    "tokens.json": lambda x: json.dumps([5, x]),
    "late.txt": lambda x: "# a header\n" * 500 + f"{x}\n" * 3000,
    "golden.h": lambda x: f"float g[] = {{{'0.5f, ' * 20}{x}}};\n",
    "layer0": lambda x: f"tensor([{x}., nan])\n",
    "mask.txt": lambda x: f"[True False {x == 1}]\n",
    "memory.hex": lambda x: f"3f80000{x}\n",
    ".w.npy": lambda x: npy(x * ONES),
    ".w.bin": lambda x: (x * ONES).tobytes(),
    ".old/w.npy": lambda x: npy(x * ONES),
}


@pytest.mark.usefixtures("folders")
@pytest.mark.parametrize("name", DUMPS)
def test_a_file_that_may_hold_numbers_is_a_caveat_unless_it_is_the_same(tolera, name):
    start = f"'{name}' was not compared, but may hold numbers and "
    write(f"a/{name}", DUMPS[name](1))
    assert caveats(tolera, "a", "e") == [("unread_file", start + "is only in actual")]
    write(f"e/{name}", DUMPS[name](1))
    assert caveats(tolera, "a", "e") == []
    write(f"e/{name}", DUMPS[name](2))
    assert caveats(tolera, "a", "e") == [("unread_file", start + "differs")]
    assert caveats(tolera, "a", "e", "--skip", name) == caveats(tolera, "a", "e", "--only", "x") == []


@pytest.mark.parametrize("name", ["index.html", "page.j2"])
@pytest.mark.parametrize("content", ["<!doctype html>\n<title>{{ title }}</title>", "{% extends 'base' %}", None])
def test_a_page_never_replaces_another_page(tolera, name, content):
    content = content or (tolera.root / "src/render/report.html").read_text()
    write(name, content)
    result = tolera.diff(ONES, ONES, "--html", name)
    assert (result.returncode, "no earlier report" in result.stderr) == (2, True)
    assert Path(name).read_text() == content


@pytest.mark.parametrize("name", ["report.html", "report"])
def test_a_page_replaces_an_empty_file_and_an_earlier_report(tolera, name):
    write(name, "")
    assert tolera.diff(ONES, ONES, "--html", name).stderr == ""
    first = Path(name).read_text()
    assert tolera.diff(ONES, -ONES, "--html", name).stderr == ""
    assert Path(name).read_text() != first
    assert sorted(os.listdir()) == ["actual.npy", "expected.npy", name]


def test_a_note_that_is_named_like_a_page_is_kept(tolera):
    for number, note in enumerate(["first", "second"], 1):
        write("r.html", note)
        result = tolera.diff(ONES, ONES, "--html", "r.html")
        assert (result.returncode, f"r.html.~{number}~" in result.stderr) == (0, True)
    assert [Path(f"r.html.~{number}~").read_text() for number in (1, 2)] == ["first", "second"]


def test_an_error_says_a_shared_cause_once_and_its_globs_leave_out_nothing_else(tolera):
    untyped = {f"layers.{i}.{kind}.weight": np.zeros(2, "V2") for i in range(40) for kind in ("up", "down")}
    path = tolera.save("model", untyped | {"norm": ONES})
    error = tolera("diff", path, path).stderr
    assert error.count("--dtype") == 1
    assert "and 77 more" in error
    assert len(error) < 500
    skips = shlex.split(error[error.index("(--skip") + 1 : error.index(" leaves them all out")])
    assert tolera("diff", path, path, *skips).returncode == 0
    path = tolera.save("model", untyped | {"layers.40.up.weight": ONES})
    assert "layers.*.up" not in tolera("diff", path, path).stderr


@pytest.mark.parametrize(
    ("name", "step", "encoding"),
    [
        ("jax.pkl", 1, None),
        ("quantised.onnx", 0.5, "ONNX int7, one scale"),
        ("quantised.pt", 1, "torchao int8, a scale for each row"),
    ],
)
def test_show_lists_what_is_compared(tolera, name, step, encoding):
    path = tolera.root / "tests/formats/files" / name
    shown = next(each for each in json.loads(tolera("show", path, "--json").stdout)["tensors"] if each["name"] == "w")
    assert (shown["shape"], shown["encoding"], shown["max"]) == ([2, 3], encoding, pytest.approx(5 * step, 0.01))
    assert (encoding or "f32") in tolera("show", path, "--only", "w").stdout
    truth = tolera.save("truth", {"w": step * np.arange(6.0).reshape(2, 3)})
    assert tolera("diff", path, truth, "--only", "w", "--atol", "0.03").returncode == 0


def test_show_names_the_fault_of_a_weight_and_can_list_its_parts(tolera):
    parts = {"up.weight": np.ones((4, 8), "i1"), "up.weight_scale": np.ones((3, 1), "f4")}
    path = tolera.save("model", parts)
    assert "up.weight cannot be decoded: its scale 'weight_scale' has the shape [3, 1]" in tolera("show", path).stdout
    (shown,) = json.loads(tolera("show", path, "--json").stdout)["tensors"]
    assert shown["fault"].startswith("its scale")
    assert "up.weight_scale" in tolera("show", path, "--only", "*_scale").stdout
