"""What the tests of check_kernel share."""

import sys
import warnings
from pathlib import Path

import torch

import tolera

sys.path.insert(0, str(Path(__file__).parents[1]))
import planted_kernels as planted

__all__ = ["checked", "planted", "randn"]


def randn(*shape, dtype=torch.float32, grad=False, seed=0):
    values = torch.randn(shape, generator=torch.Generator().manual_seed(seed + sum(shape)), dtype=torch.float64)
    return values.to(dtype).requires_grad_(grad)


def checked(kernel, reference, *args, kwargs=None, **options):
    """The report, whether it passes or not."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", tolera.WeakPassWarning)
        try:
            report = tolera.check_kernel(kernel, reference, args, kwargs, **options)
        except AssertionError as error:
            assert not error.report.ok
            assert str(error) == str(error.report)
            return error.report
    assert report.ok
    return report
