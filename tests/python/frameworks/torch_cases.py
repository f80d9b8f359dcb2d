"""Calls that tolera.ops and PyTorch must answer alike, argument for argument."""

import math

import torch
from torch.nn import functional

FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
WIDE = FLOATS[2:]
INTEGERS = [torch.int8, torch.int32, torch.int64]
REALS = INTEGERS + FLOATS
RANDOM = ["uniform", "normal", "bernoulli"]
# Name: (PyTorch's function, the dtypes to try, a function from a Draw to calls).
CASES = {}


class Draw:
    def __init__(self, dtype):
        self.dtype = dtype
        self.generator = torch.Generator().manual_seed(0)

    def __call__(self, *shape, low=-4, high=4):
        values = torch.rand(shape, generator=self.generator, dtype=torch.float64) * (high - low) + low
        return values.to(self.dtype)

    def with_edges(self):
        values = self(3, 37)
        if self.dtype.is_floating_point:
            values[0, :5] = torch.tensor([math.nan, math.inf, -0.0, 0.5, 150])
        return values


def widened(value):
    if isinstance(value, dict):
        return {name: widened(each) for name, each in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)(map(widened, value))
    if isinstance(value, torch.Tensor):
        return value.double() if value.is_floating_point() else value.clone()
    return value


def call(*arguments, **keywords):
    return arguments, keywords


def case(name, dtypes, make_calls, reference=None):
    CASES[name] = (reference or getattr(torch, name, None) or getattr(functional, name), dtypes, make_calls)


def gated(activation):
    return lambda x, dim=-1: activation(x.chunk(2, dim)[0]) * x.chunk(2, dim)[1]


def add_rms_norm(x, other, weight, eps):
    return functional.rms_norm(x + other, weight.shape, weight, eps), x + other


def cross_entropy_with_gradient(logits, labels):
    loss = functional.cross_entropy(logits.requires_grad_(), labels, reduction="none")
    return loss.detach(), torch.autograd.grad(loss.sum(), logits)[0]


def rotated(x, cos, sin):
    first, second = x.chunk(2, -1)
    return x * cos + torch.cat([-second, first], -1) * sin


def quantized_product(x, weight, scale, group_size):
    return x @ (weight * scale.repeat_interleave(group_size, 0))


INDEX = torch.tensor([2, 0])

for name in "exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split():  # noqa: SIM905
    case(name, FLOATS, lambda x: [call(x.with_edges()), call(x(99, low=-1, high=1))])
for name in ("sinc", "sigmoid", "silu", "hardsigmoid", "hardswish"):
    case(name, FLOATS, lambda x: [call(x.with_edges())])
for name in ("floor", "ceil", "trunc", "relu", "signbit"):
    case(name, REALS, lambda x: [call(x.with_edges()[:, 1:])])
for name in ("atan2", "logaddexp", "logaddexp2"):
    case(name, FLOATS, lambda x: [call(x.with_edges(), x(37))])
for name in ("floor_divide", "fmod", "remainder"):
    case(name, REALS, lambda x: [call(x(3, 37, low=-99, high=99), x(37, low=1)), call(x(37), -3)])
for name in ("cumsum", "cumprod", "prod"):
    case(name, REALS, lambda x: [call(x(3, 5), 0), call(x(3, 5), dim=-1)])
for name in ("tril", "triu"):
    case(name, REALS, lambda x: [call(x(2, 4, 5)), call(x(4, 5), -1)])
for name in ("index_copy", "index_copy_"):
    case(name, REALS, lambda x: [call(x(2, 3), 1, INDEX, x(2, 2))], getattr(torch.Tensor, name))

case("sign", REALS, lambda x: [call(x(37))])
case("real", [torch.complex64], lambda x: [call(x(37) * (2 + 1j))])
case("round", WIDE, lambda x: [call(x.with_edges()), call(x(37), decimals=2), call(99 * x(37), decimals=-1)])
case("pow", REALS, lambda x: [call(x(37), x(37, low=0)), call(x(37), 2), call(2, x(37, low=0))])
case("rsub", REALS, lambda x: [call(x(37), x(37), alpha=2), call(x(37), 3)])
case("divide", WIDE, lambda x: [call(x(37), x(37), rounding_mode=mode) for mode in (None, "trunc", "floor")])
case(
    "trunc_divide",
    INTEGERS,
    lambda x: [call(x(37, high=99), x(37, high=-1))],
    lambda a, b: torch.div(a, b, rounding_mode="trunc"),
)
case("gcd", INTEGERS, lambda x: [call(x(99, low=-99, high=99), x(99, low=-9, high=9))])
case("leaky_relu", FLOATS, lambda x: [call(x.with_edges()), call(x(37), 0.2)])
case("gelu", FLOATS, lambda x: [call(x(99)), call(x(99), approximate="tanh")])
case("elu", FLOATS, lambda x: [call(x.with_edges()), call(x(37), 0.5)])
case("softplus", FLOATS, lambda x: [call(x.with_edges()), call(x(37), 2, 3)])
case("swiglu", FLOATS, lambda x: [call(x(4, 6)), call(x(4, 6), 0)], gated(functional.silu))
case("geglu", FLOATS, lambda x: [call(x(4, 6))], gated(functional.gelu))
case("threshold", REALS, lambda x: [call(x(37), 1, 7)])
case("heaviside", REALS, lambda x: [call(x(37).trunc(), x(37))])
case("clamp", REALS, lambda x: [call(x.with_edges(), -1, 2), call(x(37), max=1), call(x(3, 37), x(37), x(3, 1))])
case("clamp_min", REALS, lambda x: [call(x(37), 1), call(x(37), x(37))])
case("clamp_max", REALS, lambda x: [call(x(37), 1), call(x(37), x(37))])
case("nansum", REALS, lambda x: [call(x.with_edges(), 0), call(x(3, 5))])
case("norm", FLOATS, lambda x: [call(x(3, 5)), call(x(3, 5), 3, 1, True), call(x(3, 5), math.inf, 0)])
case("sort", REALS, lambda x: [call(x.with_edges(), stable=True), call(x(9, 3), dim=0, descending=True, stable=True)])
case("argsort", REALS, lambda x: [call(x.with_edges(), descending=True, stable=True)])
case("ones", [torch.int32], lambda x: [call((2, 3)), call((2,), dtype=x.dtype)])
case("eye", [torch.int32], lambda x: [call(3), call(2, 3, dtype=x.dtype)])
case("arange", [torch.int32], lambda x: [call(5), call(1, 2, 0.25), call(9, 0, -2, dtype=x.dtype)])
case("linspace", [torch.int32], lambda x: [call(0, 1, 7), call(3, 9, 1), call(-9, 9, 5, dtype=x.dtype)])
case("index_fill", REALS, lambda x: [call(x(2, 3), 1, INDEX, 7)])
case("slice", REALS, lambda x: [call(x(4, 9), 1, -7, None, 2), call(x(4, 9), 0, 1, 3)], torch.slice_copy)
case("permute", REALS, lambda x: [call(x(2, 3, 4), (2, 0, -2))])
case("flatten", REALS, lambda x: [call(x(2, 3, 4)), call(x(2, 3, 4), 1), call(x(2, 3, 4), 0, 1)])
case("repeat", REALS, lambda x: [call(x(2, 3), (2, 1, 2))], torch.Tensor.repeat)
case("repeat_interleave", REALS, lambda x: [call(x(2, 3), 2), call(x(2, 3), 3, 0, output_size=6)])
case("roll", REALS, lambda x: [call(x(3, 4), 5), call(x(3, 4), (1, -1), (0, 1))])
case("pad", FLOATS, lambda x: [call(x(3, 4), (1, -1, 0, 2), value=7), call(x(2, 3, 4), (1, 2, 2, 0), "reflect")])
case("constant_pad_nd", REALS, lambda x: [call(x(3, 4), (1, 2)), call(x(3, 4), (0, 1, 1, 0), 7)])
case("reflection_pad1d", FLOATS, lambda x: [call(x(2, 3, 4), (3, 1))], torch.ops.aten.reflection_pad1d)
case("group_norm", FLOATS, lambda x: [call(x(2, 6, 5), 3), call(x(2, 6, 3, 2), 2, x(6), x(6), 0.1)])
case("rms_norm", FLOATS, lambda x: [call(x(2, 37), (37,)), call(x(2, 3, 5), (3, 5), x(3, 5), 0.1)])
case("add_rms_norm", WIDE, lambda x: [call(x(2, 37), x(2, 37), x(37), 0.1)], add_rms_norm)
case("softmax", FLOATS, lambda x: [call(x.with_edges(), 0), call(x(3, 37), dim=-1)])
case(
    "softmax_cross_entropy",
    [torch.float64],
    lambda x: [call(x(3, 37), x(3, 37).softmax(1))],
    cross_entropy_with_gradient,
)
case("mm", REALS, lambda x: [call(x(19, 5), x(5, 21)), call(x(1, 5), x(21, 5).T)])
case("bmm", REALS, lambda x: [call(x(2, 3, 5), x(2, 5, 4))])
case("mv", REALS, lambda x: [call(x(3, 5), x(5))])
case("dot", REALS, lambda x: [call(x(5), x(5))])
case(
    "einsum",
    [torch.int64, *WIDE],
    lambda x: [
        call("ii", [x(3, 3)]),
        call("...ij,j...->...i", [x(2, 1, 3, 4), x(4, 5)]),
        call("bA,aB", [x(2, 3), x(1, 2)]),
        call("ij,jk,kl->li", [x(2, 3), x(3, 2), x(2, 4)]),
    ],
)
case(
    "weight_quant_matmul",
    FLOATS[:3],
    lambda x: [call(x(2, 64), x(5, 64).to(torch.int8).T, x(2, 5) / 64, group_size=32)],
    quantized_product,
)
case("rotary_embedding", FLOATS, lambda x: [call(x(2, 3, 8), x(3, 8), x(3, 8))], rotated)
case(
    "scaled_dot_product_attention",
    FLOATS,
    lambda x: [
        call(x(2, 3, 4), x(2, 5, 4), x(2, 5, 6)),
        call(x(2, 3, 4), x(2, 5, 4), x(2, 5, 6), x(3, 5) > 2),
        call(x(2, 6, 3, 4), x(2, 2, 5, 4), x(2, 2, 5, 4), is_causal=True, scale=0.1, enable_gqa=True),
        call(x(1, 4, 900, 2), x(1, 2, 900, 2), x(1, 2, 900, 2), x(900, 900), enable_gqa=True),
    ],
)
case(
    "convolution",
    FLOATS,
    lambda x: [
        call(x(2, 4, 7, 6), x(6, 2, 3, 2) / 8, x(6), (2, 1), (1, 0), (1, 2), False, (0, 0), 2),
        call(x(2, 4, 7), x(4, 3, 2) / 8, None, (3,), (2,), (1,), True, (1,), 2),
    ],
)
case("unfold", FLOATS, lambda x: [call(x(2, 3, 5, 6), 2), call(x(3, 5, 6), (2, 3), (2, 1), (1, 0), (1, 2))])
case(
    "max_pool2d",
    FLOATS,
    lambda x: [call(x(2, 3, 5, 6), 2), call(x(3, 7, 6), (3, 2), (2, 3), 1, 1, True)],
    functional.max_pool2d,
)
case(
    "avg_pool2d",
    FLOATS,
    lambda x: [
        call(x(2, 3, 5, 6), 2),
        *(call(x(3, 8, 6), 3, 2, 1, True, counted) for counted in (True, False)),
        call(x(3, 5, 6), 2, divisor_override=3),
    ],
)
case("upsample_nearest2d", FLOATS, lambda x: [call(x(2, 3, 5, 6), (12, 4))], torch.ops.aten.upsample_nearest2d)
case("inverse", WIDE, lambda x: [call(x(2, 5, 5)), call(x(70, 70) + 40 * torch.eye(70, dtype=x.dtype))])
case("slogdet", WIDE, lambda x: [call(x(2, 5, 5)), call(x(70, 70))])
case("qr", WIDE, lambda x: [call(x(2, 5, 3), mode) for mode in ("reduced", "complete", "r")], torch.linalg.qr)
case("triangular_solve", WIDE, lambda x: [call(x(2, 4, 3), x(4, 4)), call(x(4, 3), x(4, 4), False, True, True)])
case("cross", REALS, lambda x: [call(x(2, 3), x(1, 3)), call(x(3, 2), x(3, 2), dim=0)], torch.linalg.cross)
