"""The options that judge without a tolerance, where to start, and a model's report."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from test_page import CHROMIUM, browse

MODULES = ["norm", "attn.q_proj", "attn.o_proj", "attn", "mlp.up_proj", "mlp.down_proj"]
NAMES = ["embed", *(f"layers.{i}.{module}" for i in range(24) for module in MODULES), "head"]
FAULTY = "layers.9.attn.o_proj"


def save_sorted(path, tensors):
    """As safetensors, which keeps no order."""
    header, data = {}, b""
    for name, values in sorted(tensors.items()):
        span = [len(data), len(data) + values.nbytes]
        header[name] = {"dtype": f"F{8 * values.itemsize}", "shape": values.shape, "data_offsets": span}
        data += values.tobytes()
    text = json.dumps(header).encode()
    Path(path).write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


def run_of(errors, seed=0):
    """Sides whose relative errors are these."""
    truth, noise = np.random.default_rng(5).standard_normal((8, 64)), np.random.default_rng(seed)
    actual = {
        name: (truth + size * noise.standard_normal(truth.shape)).astype(np.float16) for name, size in errors.items()
    }
    return actual, dict.fromkeys(errors, truth.astype(np.float32))


@pytest.fixture
def faulty_run():
    at = NAMES.index(FAULTY)
    return run_of({name: 0.002 if i < at else 0.2 if i == at else 0.1 for i, name in enumerate(NAMES)})


@pytest.mark.parametrize("options", [[], ["--baseline", "baseline.npz"]])
@pytest.mark.parametrize(("sides", "order"), [("npz npz", "execution"), ("st npz", "execution"), ("st st", "blocks")])
def test_start_here_never_follows_the_alphabet(tolera, faulty_run, sides, order, options):
    tolera.save("baseline", run_of(dict.fromkeys(NAMES, 0.002), seed=1)[0])
    savers = {"npz": tolera.save, "st": save_sorted}
    paths = [savers[kind](name, run) for kind, name, run in zip(sides.split(), "ae", faulty_run, strict=True)]
    report = tolera.parse(tolera("diff", *paths, "--json", *options))
    assert (report["order"], report["first_jump"]) == (order, FAULTY)


def test_without_any_order_nothing_is_blamed(tolera):
    actual, expected = run_of({"alpha": 0, "beta": 0.1, "gamma": 0.1})
    report = tolera.parse(tolera("diff", save_sorted("a", actual), save_sorted("e", expected), "--json"))
    assert (report["order"], report["first_jump"]) == ("none", None)


def test_a_block_is_not_blamed_for_what_may_have_come_before_it(tolera):
    actual, expected = run_of(dict.fromkeys(NAMES, 0.1))
    paths = save_sorted("a", actual), save_sorted("e", expected)
    assert tolera.parse(tolera("diff", *paths, "--noise", "--json"))["first_jump"] is None


def test_a_passing_tensor_near_zero_hides_no_jump(tolera, noise):
    actual = {"in": noise, "tiny": 1e-9 * noise[::-1], "fault": 1.05 * noise, "out": 1.05 * noise}
    expected = {"in": noise, "tiny": 1e-9 * noise, "fault": noise, "out": noise}
    assert tolera.report(actual, expected, "--atol", "1e-5")["first_jump"] == "fault"
    assert tolera.report(actual, expected)["first_jump"] == "tiny"


def test_a_small_jump_hides_no_large_one(tolera):
    assert tolera.report(*run_of({"a": 0, "b": 0.005, "c": 0.005, "d": 0.5, "e": 0.6}))["first_jump"] == "d"


def test_a_fault_in_one_row_is_a_jump(tolera):
    actual, expected = run_of(dict.fromkeys("abcd", 0.002))
    for name in "cd":
        actual[name][5] *= 1.2
    assert tolera.report(actual, expected)["first_jump"] == "c"


def test_a_models_report_is_short_and_leads_with_the_suspect(tolera, faulty_run):
    faulty_run[0]["layers.20.mlp.up_proj"] *= 1.5
    lines = tolera.diff(*faulty_run).stdout.splitlines()
    assert len(lines) <= 80
    assert lines[2].endswith(f"first jumps at {FAULTY}")
    assert lines[4].startswith(f"{FAULTY}: ")
    assert next(line for line in lines if line.startswith("FAIL  layers")).split()[1] == "layers.20.mlp.up_proj"
    folded = next(line for line in lines if "layers.*.mlp.up_proj" in line)
    assert "24 tensors" in folded
    assert folded.endswith(" in layer 20")
    assert len(tolera.diff(*faulty_run, "--all").stdout.splitlines()) > len(NAMES)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_labels_the_suspect_in_a_grid(tolera, faulty_run):
    tolera.diff(*faulty_run, "--html", "report.html")
    seen = browse("report.html")
    assert (seen["cells"], seen["suspects"]) == (len(NAMES) - 2, [f"start here: {FAULTY}"])
    assert seen["brokenShapes"] == 0


def test_quiet_sends_caveats_to_standard_error(tolera, noise):
    result = tolera.diff(0 * noise, 1e-7 * noise, "-q", "--atol", "1e-5")
    assert (result.returncode, result.stdout) == (0, "")
    assert "caveat: actual is all zero" in result.stderr
    assert tolera.diff(0 * noise, 1e-7 * noise, "-q", "--atol", "1e-5", "--strict").returncode == 1
    assert tolera.diff(0 * noise, 1e-7 * noise, "-q").returncode == 1
    assert tolera.diff(noise, noise, "-q", "--strict").stderr == ""


def test_each_option_reaches_the_comparison(tolera, noise):
    rounded = noise.astype(np.float16).astype(np.float32)
    spoiled = rounded.copy()
    spoiled[30:] = np.nan
    np.savez("inputs:1.npz", ids=np.arange(40), mask=np.arange(40) < 30)
    actual, expected = {"hidden": spoiled, "logits": rounded + 3}, {"hidden": noise, "logits": noise}
    options = (
        "--noise --computed-in f16 --slack 1.5 --mask inputs:1.npz:mask --logits logits --max-kl 1e-4 --min-top1 90%"
    )
    report = tolera.report(actual, expected, *options.split())
    assert report["ok"]
    assert [(tensor["criterion"], tensor["masked"]) for tensor in report["tensors"]] == [
        ("noise", 700),
        ("logits", 700),
    ]

    options = ["--max-rel-l2", "0.1", "--rtol", "log*=0.5", "--atol", "log*=4", "--atol", "x=y=1"]
    report = tolera.report(actual, expected, *options)
    assert [(tensor["criterion"], tensor["atol"]) for tensor in report["tensors"]] == [
        ("rel_l2", None),
        ("tolerance", 4),
    ]
    assert report["hints"] == ["the glob 'x=y' of --atol matches no tensor"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--noise --exact", "--exact and --noise"),
        ("--baseline actual.npy --atol 1", "--atol and --baseline"),
        ("--baseline lost.npy", "lost.npy"),
        ("--rtol 1 --rtol 2", "--rtol is given twice"),
        ("--logits * --min-top1 99", "--min-top1 takes a share"),
        ("--mask two.npz", "FILE:NAME"),
        ("--mask two.npz:c", "no tensor 'c'"),
    ],
)
def test_faulty_options_are_named(tolera, noise, options, cause):
    np.savez("two.npz", a=noise, b=noise)
    result = tolera.diff(noise, noise, *options.split())
    assert result.returncode == 2
    assert cause in result.stderr
