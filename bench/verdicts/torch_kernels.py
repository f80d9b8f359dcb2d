"""PyTorch's CPU kernels and their gradients, all correct, each with a plainly written baseline and a truth in f64."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from torch.nn import functional

Function = Callable[..., Any]


class Kernel(NamedTuple):
    name: str
    shapes: list[tuple[int, ...]]
    fused: Function
    plain: Function  # the same, step by step


class Output(NamedTuple):
    name: str
    actual: Any
    baseline: Any
    truth: Any


def plain_attention(q: Any, k: Any, v: Any, is_causal: bool = False) -> Any:
    scores = q @ k.transpose(-1, -2) / math.sqrt(q.shape[-1])
    if is_causal:
        scores = scores.masked_fill(torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1), -math.inf)
    return scores.softmax(-1) @ v


def plain_norm(x: Any, weight: Any, bias: Any) -> Any:
    centred = x - x.mean(-1, keepdim=True)
    return centred * torch.rsqrt((centred * centred).mean(-1, keepdim=True) + 1e-5) * weight + bias


def plain_softmax(x: Any) -> Any:
    powers = (x - x.amax(-1, keepdim=True).detach()).exp()
    return powers / powers.sum(-1, keepdim=True)


def plain_convolution(x: Any, weight: Any) -> Any:
    return (weight.flatten(1) @ functional.unfold(x, 3, padding=1)).unflatten(-1, x.shape[2:])


KERNELS = [
    Kernel("linear", [(48, 512), (200, 512), (200,)], functional.linear, lambda x, w, b: x @ w.T + b),
    Kernel("bmm", [(4, 33, 300), (4, 300, 17)], torch.bmm, lambda a, b: (a[..., None] * b[:, None]).sum(2)),
    Kernel("attention", [(2, 4, 96, 64)] * 3, functional.scaled_dot_product_attention, plain_attention),
    Kernel(
        "causal attention",
        [(2, 4, 160, 64)] * 3,
        lambda *qkv: functional.scaled_dot_product_attention(*qkv, is_causal=True),
        lambda q, k, v: plain_attention(q, k, v, is_causal=True),
    ),
    Kernel("layer_norm", [(64, 768), (768,), (768,)], lambda x, *p: functional.layer_norm(x, (768,), *p), plain_norm),
    Kernel("softmax", [(64, 1000)], lambda x: (4 * x).softmax(-1), lambda x: plain_softmax(4 * x)),
    Kernel("log_softmax", [(64, 1000)], lambda x: x.log_softmax(-1), lambda x: x - x.logsumexp(-1, keepdim=True)),
    Kernel("gelu", [(64, 700)], functional.gelu, lambda x: x * 0.5 * (1 + torch.erf(x * 0.5**0.5))),
    Kernel("silu", [(64, 700)], functional.silu, lambda x: x * torch.sigmoid(x)),
    Kernel("conv2d", [(2, 16, 14, 14), (24, 16, 3, 3)], lambda *a: functional.conv2d(*a, padding=1), plain_convolution),
    Kernel("cumsum", [(32, 500)], lambda x: x.cumsum(-1), lambda x: x @ torch.ones(500, 500, dtype=x.dtype).triu()),
    Kernel("sum", [(300, 2000)], lambda x: x.sum(-1), lambda x: x.unflatten(-1, (20, 100)).sum(-1).sum(-1)),
]


def with_gradients(function: Function, inputs: list[Any], dtype: Any, seed: int) -> list[Any]:
    """`inputs` have the dtype under test, and are widened to `dtype`."""
    leaves = [x.to(dtype, copy=True).requires_grad_() for x in inputs]
    output = function(*leaves)
    upstream = torch.randn(output.shape, generator=torch.Generator().manual_seed(seed + 1000)).to(inputs[0].dtype)
    return [output.detach(), *torch.autograd.grad(output, leaves, upstream.to(dtype))]


def outputs(seeds: range) -> Iterator[Output]:
    for seed in seeds:
        generator = torch.Generator().manual_seed(seed)
        for kernel in KERNELS:
            for dtype in (torch.bfloat16, torch.float16, torch.float32):
                inputs = [torch.randn(shape, generator=generator).to(dtype) for shape in kernel.shapes]
                actual = with_gradients(kernel.fused, inputs, dtype, seed)
                baseline = with_gradients(kernel.plain, inputs, dtype, seed)
                truth = with_gradients(kernel.plain, inputs, torch.float64, seed)
                for number, sides in enumerate(zip(actual, baseline, truth, strict=True)):
                    part = f"gradient {number - 1}" if number else "output"
                    yield Output(f"{kernel.name}/{dtype}/{part}/{seed}", *sides)
