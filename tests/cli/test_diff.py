"""Verdicts, options and pairing, from the command line to the report."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ONES = np.ones(4, np.float32)


def statuses(report):
    return [(tensor["name"], tensor["status"]) for tensor in report["tensors"]]


def test_the_sample_is_caught_and_explained(tolera):
    sample = tolera.root / "examples/tail_bug"
    subprocess.run([sys.executable, sample / "make_sample.py", "."], check=True)
    for folder in (sample, "."):
        result = tolera("diff", f"{folder}/kernel.npz", f"{folder}/reference.npz")
        assert result.returncode == 1
        assert result.stdout.startswith("FAIL  1 of 3 tensors differs")
        assert "[:, 224:233]" in result.stdout
        assert "first jumps at mlp.up" in result.stdout


@pytest.mark.parametrize("kernel, code, says", [("correct", 0, "PASS"), ("buggy", 1, "actual is expected times 1.012")])
def test_the_bf16_sample_is_judged_and_explained(tolera, kernel, code, says):
    arguments = f"diff {kernel}.safetensors truth.safetensors"
    result = tolera(*arguments.split(), cwd=tolera.root / "examples/bf16_kernel")
    assert result.returncode == code
    assert says in result.stdout  # sqrt(256 / 250)


def test_agreement_states_the_criterion(tolera, noise):
    result = tolera.diff(noise.astype(np.float16), noise)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("PASS  the tensors agree (by the noise of f16)\n")


@pytest.mark.parametrize(
    "arguments, code",
    [
        ("", 0),
        ("--exact", 1),
        ("--rounded", 1),
        ("--max-ulp 1", 1),
        ("--max-ulp 2", 0),
        ("--atol 1e-7", 1),
        ("--atol=1e-6", 0),
        ("--rtol 1e-6", 0),
        ("--exact --max-mismatch 1", 0),
        ("--exact --max-mismatch 25%", 0),
        ("--exact --max-mismatch 24.9%", 1),
        ("--exact --threads 1", 1),
    ],
)
def test_criteria(tolera, arguments, code):
    result = tolera.diff(np.float32([1, 1, 1, 1 + 2**-22]), ONES, "--quiet", *arguments.split())
    assert (result.returncode, result.stdout, result.stderr) == (code, "", "")


def test_nan_needs_equal_nan_and_is_no_outlier(tolera):
    values = np.float32([1, np.nan])
    result = tolera.diff(values, values, "--max-mismatch", "100%")
    assert result.returncode == 1
    assert "--equal-nan" in result.stdout
    assert tolera.report(values, values, "--equal-nan")["ok"]


def test_the_tolerance_that_is_offered_passes(tolera, noise):
    actual = noise + np.float32(0.0123) * noise[::-1]
    line = next(line for line in tolera.diff(actual, noise).stdout.splitlines() if "to pass" in line)
    *_, rtol, _, atol = line.replace(",", "").split()
    assert tolera.diff(actual, noise, "--rtol", rtol, "--atol", atol).returncode == 0
    assert tolera.diff(actual, noise, "--rtol", rtol, "--atol", str(0.98 * float(atol))).returncode == 1


def test_a_pass_that_proves_little_says_so(tolera):
    assert "warning: both sides are all zero" in tolera.diff(0 * ONES, 0 * ONES).stdout


def test_every_status_in_the_order_of_actual(tolera):
    actual = {"z": ONES, "extra": ONES, "b": 2 * ONES, "a": ONES[:2]}
    expected = {"a": ONES, "b": ONES, "lost": ONES, "z": ONES}
    assert statuses(tolera.report(actual, expected)) == [
        ("z", "close"),
        ("extra", "only_actual"),
        ("b", "different"),
        ("a", "shape"),
        ("lost", "only_expected"),
    ]
    assert not tolera.report(actual, expected, "--skip", "[ab]")["ok"]
    assert tolera.report(actual, expected, "--skip", "a", "--skip", "b", "--allow-missing")["ok"]
    assert tolera("diff", "--only", "z", "actual.npz", "expected.npz").returncode == 0


def test_no_pair_is_trouble_and_the_hint_cures_it(tolera):
    result = tolera.diff({"module.a": ONES, "module.b": ONES}, {"a": ONES, "b": ONES}, "--allow-missing")
    assert (result.returncode, result.stdout) == (2, "")
    rename = shlex.split(result.stderr[result.stderr.index("--rename") :].splitlines()[0])[:2]
    assert tolera("diff", "actual.npz", "expected.npz", *rename).returncode == 0


def test_folders_pair_across_extensions(tolera):
    for folder, name in (("a", "x.npy"), ("e", "x.bin")):
        os.mkdir(folder)
        with open(f"{folder}/{name}", "wb") as file:
            np.save(file, ONES)
    with open("a/README.md", "w") as file:
        file.write("Dumps.\n")
    report = tolera.parse(tolera("diff", "a", "e", "--json"))
    assert (statuses(report), report["passed_over"]) == ([("x.npy", "close")], ["README.md"])


def test_a_checkpoint_is_skipped_by_its_file_name(tolera):
    for folder in ("a", "e"):
        os.mkdir(folder)
        np.savez(f"{folder}/model.npz", w=ONES)
    np.savez("a/optimizer.npz", m=ONES)
    for glob in ("optimizer.npz", "opt*.npz"):
        report = tolera.parse(tolera("diff", "a", "e", "--skip", glob, "--json"))
        assert (statuses(report), report["passed_over"]) == ([("w", "close")], ["optimizer.npz"])
    assert "optimizer:m" not in tolera("show", "a", "--skip", "optimizer.npz").stdout


def test_a_glob_for_tensors_does_not_skip_a_file_that_it_happens_to_match(tolera):
    for folder, head in (("a", ONES), ("e", 2 * ONES)):
        os.mkdir(folder)
        np.savez(f"{folder}/model.npz", **{"model.w": ONES, "head": head})
    report = tolera.parse(tolera("diff", "a", "e", "--skip", "model.*", "--json"))
    assert statuses(report) == [("head", "different")]


@pytest.mark.parametrize("trouble", ["unreadable tensor", "second file", "truncated", "missing shard"])
def test_a_glob_for_tensors_does_not_skip_a_troubled_file_either(tolera, trouble):
    for folder, head in (("a", ONES), ("e", 2 * ONES)):
        os.mkdir(folder)
        np.save(f"{folder}/x.npy", ONES)
        path = Path(folder, "model.npz")
        np.savez(path, head=head, **({"text": np.array("?")} if trouble == "unreadable tensor" else {}))
        if trouble == "second file":
            np.save(f"{folder}/model.npy", ONES)
        if trouble == "truncated":
            os.truncate(path, 100)
        if trouble == "missing shard":
            path.unlink()
            Path(folder, "model.safetensors.index.json").write_text('{"weight_map": {"head": "1.safetensors"}}')
    assert tolera("diff", "a", "e", "--skip", "model.*").returncode == (1 if trouble == "second file" else 2)


def test_an_only_that_matches_nothing_is_pointed_out_even_when_quiet(tolera):
    result = tolera.diff({"a": ONES, "b": ONES}, {"a": ONES, "b": 2 * ONES}, "--only", "a", "--only", "B", "--quiet")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "tolera: --only 'B' matches no tensor\n")


@pytest.mark.parametrize("groups", [1, 4, 15, 60])
def test_a_rename_takes_the_longest_name_that_it_allows_and_refuses_longer(tolera, groups):
    rule = "(" * groups + "n" + ")" * groups + "*$=m"
    longest = 8192 // max(groups, 4)
    assert tolera.diff({"n" * longest: ONES}, {"n": ONES}, "--rename", rule).returncode == 0
    result = tolera.diff({"n" * (longest + 1): ONES}, {"n": ONES}, "--rename", rule)
    assert (result.returncode, f"up to {longest} bytes" in result.stderr) == (2, True)


def test_raw_data_takes_its_partners_shape_if_it_fits(tolera, noise):
    noise.tofile("out.bin")
    report = tolera.parse(tolera("diff", "out.bin", tolera.save("ref", noise), "--dtype", "Float32", "--json"))
    assert (report["ok"], report["tensors"][0]["actual"]["shape"]) == (True, [40, 70])
    assert tolera("diff", "out.bin", "ref.npy", "--dtype", "f32", "--shape", "(70, 40)").returncode == 1
    result = tolera("diff", "out.bin", "ref.npy", "--dtype", "f16")
    assert result.returncode == 2
    assert "5600" in result.stderr


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("--rtol -1", "--rtol"),
        ("--atol nan", "'nan'"),
        ("--rtol 1e-3x", "'1e-3x'"),
        ("--rtol 1 --rtol 2", "--rtol"),
        ("--exact --atol 1", "--exact"),
        ("--rounded --max-ulp 1", "--rounded"),
        ("--max-ulp -1", "'-1'"),
        ("--max-mismatch 101%", "'101%'"),
        ("--max-mismatch 0.5", "'0.5'"),
        ("--threads 0", "--threads"),
        ("--dtype f33", "'f33'"),
        ("--shape 3,-4", "'3,-4'"),
        ("--rename nothing", "REGEX=TEXT"),
        ("--rename (=x", "regular expression"),
        ("--tolerance", "--tolerance"),
        ("third.npy", "third.npy"),
    ],
)
def test_a_bad_option_gets_its_cause_and_a_usage_hint(tolera, arguments, cause):
    result = tolera.diff(ONES, ONES, *arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr.splitlines()[0]
    assert "tolera diff --help" in result.stderr


@pytest.mark.parametrize("arguments", ["", "dif a b", "diff a", "show"])
def test_an_incomplete_command_is_trouble(tolera, arguments):
    result = tolera(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "")
    assert "Usage: tolera" in result.stderr


def test_show(tolera):
    path = tolera.save("x", {"w": np.float32([[-1.5, np.nan], [np.inf, 0.1]]), "id": np.uint64([2**64 - 1])})
    assert tolera("show", path).stdout.splitlines()[1].split() == ["w", "f32", "[2,", "2]", "-1.5", "0.1", "1", "1"]
    assert json.loads(tolera("show", path, "--json", "--only", "i*").stdout)["tensors"] == [
        {"name": "id", "dtype": "u64", "shape": [1], "min": 2**64 - 1, "max": 2**64 - 1, "nan": 0, "inf": 0}
    ]


def test_ops_lists_operators_and_describes_one_by_any_of_its_names(tolera):
    assert "data_compare(x1, x2, atol=1e-05, rtol=0.001) -> out\n" in tolera("ops").stdout
    for name in "data_compare", "DataCompare", "aclnnDataCompare":
        assert "i8 i32 u8 f16 bf16 f32" in tolera("ops", name).stdout
    result = tolera("ops", "conv2d")
    assert result.returncode == 2
    assert "no operator 'conv2d'" in result.stderr


def test_info_gives_only_the_cause_of_a_device_that_is_not_there(tolera):
    result = tolera("info", env={"TOLERA_DEVICE": "tpu"})
    assert result.returncode == 2
    assert "TOLERA_DEVICE" in result.stderr
    assert "Usage" not in result.stderr


def test_info_follows_the_environment(tolera):
    assert "threads  3\n" in tolera("info", env={"TOLERA_THREADS": "3"}).stdout
    result = tolera("info", env={"TOLERA_SIMD": "mmx"})
    assert result.returncode == 2
    assert "avx2" in result.stderr
