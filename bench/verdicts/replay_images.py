"""Replays of ResNet-50, with activations in place and one of them called twice."""

import copy
from collections.abc import Iterator
from itertools import cycle
from typing import Any
from unittest import mock

import torch
from replay_cases import Case
from transformers import AutoModelForImageClassification

import tolera

MODEL = "microsoft/resnet-50"
BLOCK = "resnet.encoder.stages.1.layers.1"


def smooth_image(seed: int) -> Any:
    """Filters for edges cancel on it, as they do on a photograph."""
    coarse = torch.randn(1, 3, 8, 8, generator=torch.Generator().manual_seed(seed))
    return torch.nn.functional.interpolate(coarse, size=64, mode="bicubic")


def cases(dtype: Any) -> Iterator[Case]:
    reference = AutoModelForImageClassification.from_pretrained(MODEL)
    for module in reference.modules():
        if isinstance(module, torch.nn.ReLU):
            module.inplace = True
    layers = reference.get_submodule(BLOCK).layer
    layers[1].activation = layers[0].activation
    port = copy.deepcopy(reference).to(dtype)
    for seed in range(3):
        yield Case("clean", None, tolera.compare_models(port, reference, (smooth_image(seed),)))

    image = smooth_image(3)
    convolution = f"{BLOCK}.layer.1.convolution"
    with mock.patch.object(port.get_submodule(convolution), "padding_mode", "replicate"):
        yield Case("edges repeated for zeros", convolution, tolera.compare_models(port, reference, (image,)))
    activation = f"{BLOCK}.layer.0.activation"
    forwards = cycle([torch.relu_, torch.nn.functional.silu])
    with mock.patch.object(port.get_submodule(activation), "forward", lambda x: next(forwards)(x)):
        yield Case("SiLU in the second call", f"{activation}#2", tolera.compare_models(port, reference, (image,)))
