"""The noise rule on PyTorch's kernels, on a real model, and through Dask. `make test-models` is the long version."""

import sys
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
import torch

import tolera
from tolera.dask import _arrays as _dask_arrays

sys.path.insert(0, str(Path(__file__).parents[3] / "bench/verdicts"))
import check_models
import models
import torch_kernels


def test_pytorchs_kernels_and_gradients_pass():
    for name, actual, baseline, truth in torch_kernels.outputs(range(1)):
        # In 16 bits, PyTorch adds up the gradients of a norm's weights in 16 bits, and the rule rightly says so.
        if not name.startswith("layer_norm") or "gradient" not in name:
            assert tolera.compare(actual, truth, baseline=baseline), name
        if "attention" in name:
            assert tolera.compare(actual, truth, noise=True), name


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
        keys = ("ok", "mismatches", "masked", "noise", "logits", "patterns")
        return found.caveats, [[tensor[key] for key in keys] for tensor in found.tensors]

    assert report(lambda array: da.from_array(array, 250)) == report(np.asarray)
