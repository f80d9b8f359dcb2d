"""What the tests of replay share."""

import copy

import torch
from torch import nn

import tolera


def port_of(model, dtype=torch.float32):
    return copy.deepcopy(model).to(dtype)


def recording_of(model, x, path=None):
    with tolera.record(model, path) as recording:
        model(x)
    return recording


def failures(report):
    return [tensor.name for tensor in report.tensors if not tensor.ok]


def randn(*shape, seed=1):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


def orthogonal_layers(count):
    """Their outputs keep one size, however many there are."""
    torch.manual_seed(0)
    model = nn.Sequential(*[nn.Linear(64, 64, bias=False) for _ in range(count)])
    for layer in model:
        nn.init.orthogonal_(layer.weight)
    return model


class Finishing(nn.Module):
    """A linear layer times `factor`, of which `finish(hidden, *further_arguments)` makes the result."""

    def __init__(self, finish, factor=1.0):
        super().__init__()
        torch.manual_seed(0)
        self.linear, self.finish, self.factor = nn.Linear(64, 64), finish, factor

    def forward(self, x, *rest, **named):
        return self.finish(self.linear(x) * self.factor, *rest, **named)
