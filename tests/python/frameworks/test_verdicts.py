"""The noise rule on PyTorch's kernels, on a real model, and through Dask. `make test-models` is the long version."""

import sys
from functools import partial
from pathlib import Path

import dask.array as da
import ml_dtypes
import numpy as np
import pytest
import shipped_kernels
import torch

import tolera
from tolera.dask import _arrays as _dask_arrays

sys.path.insert(0, str(Path(__file__).parents[3] / "bench/verdicts"))
import check_models
import models
import torch_kernels


def times_the_baselines_error(actual, baseline, truth):
    return ((actual - truth).norm() / (baseline - truth).norm()).item()


def test_pytorchs_kernels_fail_a_baseline_only_where_they_are_less_exact():
    failed = {
        name: times_the_baselines_error(actual, baseline, truth)
        for name, actual, baseline, truth in torch_kernels.outputs(range(1))
        if not tolera.compare(actual, truth, baseline=baseline)
    }
    # PyTorch adds up the gradient of a norm's bias in 16 bits.
    assert set(failed) <= {f"layer_norm/torch.{dtype}/gradient 2/0" for dtype in ("float16", "bfloat16")}
    assert all(ratio > 3 for ratio in failed.values())


def test_pytorchs_kernels_fail_the_noise_only_in_gradients_that_cancel_or_are_summed_in_16_bits():
    verdicts = {
        name: tolera.compare(actual, truth, noise=True).ok for name, actual, _, truth in torch_kernels.outputs(range(1))
    }
    failed = {tuple(name.split("/")[::2]) for name, ok in verdicts.items() if not ok}
    assert {part for _, part in failed} <= {"gradient 0", "gradient 1", "gradient 2"}
    assert {kernel for kernel, _ in failed} <= {"causal attention", "layer_norm", "softmax"}
    assert sum(verdicts.values()) >= 0.92 * len(verdicts)


def test_shipped_kernels_fail_a_baseline_only_where_they_are_less_exact():
    outputs = list(shipped_kernels.outputs("torch", 0, ["normal", "sparse"]))
    failed = [sides for _, _, *sides in outputs if not tolera.compare(sides[0], sides[2], baseline=sides[1])]
    assert len(failed) <= 0.025 * len(outputs)
    assert all(times_the_baselines_error(*sides) > 2 for sides in failed)


def test_a_model_passes_clean_and_each_bug_is_blamed():
    assert check_models.check(models.GPT2, torch.bfloat16, models.PROMPTS[:1], 1)


def test_logits_agree_with_pytorch():
    expected = 4 * torch.randn(5, 50_000, generator=torch.Generator().manual_seed(0))
    actual = expected.bfloat16()
    logs = [side.double().log_softmax(-1) for side in (actual, expected)]
    kl = torch.nn.functional.kl_div(*logs, log_target=True, reduction="none").sum(-1)
    top1 = (actual.argmax(-1) == expected.argmax(-1)).double().mean()
    assert tolera.compare(actual, expected, logits="*").tensors[0].logits == pytest.approx(
        {"mean_kl": kl.mean().item(), "max_kl": kl.max().item(), "top1": top1.item()}, rel=1e-8
    )


@pytest.mark.parametrize(
    "options",
    [
        {"noise": True, "slack": 2},
        {"baseline": ...},
        {"mask": ..., "logits": "b", "max_kl": 0.1},
        {"max_rel_l2": 0.01},
        {"rtol": {"a": 0.01}, "atol": {"*": 1e-4}, "strict": True},
    ],
)
def test_dask_gives_the_local_report(options, monkeypatch):
    monkeypatch.setattr(_dask_arrays, "_FETCHED_AT_ONCE", 1 << 20)
    truth = np.random.default_rng(0).standard_normal((600, 500))
    half = truth.astype(np.float16)
    tail = np.where(np.arange(500) < 480, half, 0)

    def report(wrap):
        further = {"baseline": {"a": wrap(half), "b": wrap(half)}, "mask": wrap(np.arange(600) % 3)}
        given = {key: further[key] if value is ... else value for key, value in options.items()}
        found = tolera.compare({"a": wrap(0.999 * half), "b": wrap(tail)}, dict.fromkeys("ab", wrap(truth)), **given)
        keys = ("ok", "mismatches", "masked", "first", "logits", "patterns")
        figures = [gate.value for tensor in found.tensors for gate in tensor.gates]
        return found.caveats, [[tensor[key] for key in keys] for tensor in found.tensors], pytest.approx(figures)

    lazy, local = report(lambda array: da.from_array(array, 250)), report(np.asarray)
    assert (*lazy[:2], lazy[2].expected) == local


@pytest.mark.parametrize("chunks", [250, (7, 500), (600, 3), -1])
@pytest.mark.parametrize("rule", ["noise", "baseline", "encoding"])
def test_dask_workers_judge_their_own_parts(rule, chunks, monkeypatch):
    for name in "_fetched", "compare_fetched":
        monkeypatch.setattr(_dask_arrays, name, lambda *_: pytest.fail("a whole tensor was fetched"))
    truth = np.random.default_rng(0).standard_normal((600, 500))
    right = truth.astype(ml_dtypes.float4_e2m1fn if rule == "encoding" else np.float16)
    wrong = right.copy()
    wrong[599, 498] = 6

    def judged(actual, wrap, **options):
        options |= {"baseline": {"baseline": wrap(right)}, "noise": {"noise": True}, "encoding": {}}[rule]
        return tolera.compare(wrap(actual), wrap(truth), **options).tensors[0]

    lazy = partial(da.from_array, chunks=chunks)
    assert judged(right, lazy).ok
    found, local = judged(wrong, lazy, diagnose=False), judged(wrong, np.asarray)
    assert (found.ok, [element.index for element in found.first]) == (False, [[599, 498]])
    assert [gate.value for gate in found.gates] == pytest.approx([gate.value for gate in local.gates])
