"""Every operator against PyTorch, in values and result dtypes. The exceptions are those that docs/python.md lists."""

import inspect
import itertools
import math

import pytest
import torch
import torch_cases

from tolera import ops
from tolera.inputs._arrays import TensorLike

INTEGERS = [torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64]
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
REALS = [torch.bool, *INTEGERS, *FLOATS]
COMPLEX = [torch.complex64, torch.complex128]
NUMBERS = REALS + COMPLEX
HALVES = (torch.float16, torch.bfloat16)

# Name: (PyTorch's function, the dtypes that must work).
UNARY = {
    "sqrt": (torch.sqrt, NUMBERS),
    "rsqrt": (torch.rsqrt, NUMBERS),
    "reciprocal": (torch.reciprocal, NUMBERS),
    "abs": (torch.abs, [*INTEGERS, *FLOATS, torch.complex64]),
    "neg": (torch.neg, [torch.int8, torch.int32, torch.int64, *FLOATS, *COMPLEX]),
    "logical_not": (torch.logical_not, REALS),
    "is_finite": (torch.isfinite, REALS),
    "is_inf": (torch.isinf, REALS),
    "is_pos_inf": (torch.isposinf, REALS),
    "is_neg_inf": (torch.isneginf, REALS),
    "max": (torch.max, REALS),
    "min": (torch.min, REALS),
}
BINARY = dict.fromkeys(["add", "sub", "mul", "div", "eq", "ne", "logical_and", "logical_or", "logical_xor"], NUMBERS)
BINARY |= dict.fromkeys(["lt", "le", "gt", "ge", "maximum", "minimum"], REALS)
WITH_SCALAR = ["add", "sub", "mul", "div", "eq", "ne", "lt", "le", "gt", "ge"]
REDUCTIONS = {
    "all": (torch.all, REALS),
    "any": (torch.any, REALS),
    "reduce_sum": (torch.sum, NUMBERS),
    "mean": (torch.mean, FLOATS + COMPLEX),
    "amax": (torch.amax, REALS),
    "amin": (torch.amin, REALS),
}
OTHERS = "cast copy expand zero fill where nan_to_num is_close equal data_compare approximate_equal".split()  # noqa: SIM905
OTHERS += ["argmax", "layer_norm", "cat", "index_select", "matmul", *torch_cases.CASES, *torch_cases.RANDOM]
ROUNDED_OTHERWISE = {"rsqrt", "reduce_sum", "mean"}
SHORT_NAMES = dict(zip("bool i8 u8 i16 i32 i64 f16 bf16 f32 f64 c64 c128".split(), NUMBERS, strict=True))  # noqa: SIM905


def declared_dtypes(name):
    words = getattr(ops, name).__doc__.split("Dtypes:")[1].split()
    return [SHORT_NAMES[word] for word in words if word in SHORT_NAMES]


# An unlisted operator of one or two tensors is held against PyTorch's function of the same name.
for unlisted in sorted(set(ops.__all__) - {*UNARY, *BINARY, *REDUCTIONS, *OTHERS}):
    inputs = list(inspect.signature(getattr(ops, unlisted)).parameters.values())[:-1]
    if hasattr(torch, unlisted) and [each.annotation for each in inputs] == [TensorLike]:
        UNARY[unlisted] = (getattr(torch, unlisted), declared_dtypes(unlisted))
        ROUNDED_OTHERWISE.add(unlisted)
    elif hasattr(torch, unlisted) and [each.annotation for each in inputs] == [TensorLike, TensorLike]:
        BINARY[unlisted] = declared_dtypes(unlisted)


def sample(dtype, shape, seed=0, special=True):
    generator = torch.Generator().manual_seed(seed)
    values = torch.randint(-12, 13, shape, generator=generator)
    if dtype.is_complex:
        return torch.complex(values / 4 + 0.125, torch.randint(-2, 3, shape, generator=generator) / 1).to(dtype)
    if not dtype.is_floating_point:
        return (values > 0 if dtype is torch.bool else values).to(dtype)
    values = values.double() / 3
    if special:
        values.view(-1)[:6] = torch.tensor([math.nan, math.inf, -math.inf, -0.0, 1e-7, 60000])
    return values.to(dtype)


def check(ours, theirs, context, loosely=False):
    assert (type(ours), ours.dtype, ours.shape) == (torch.Tensor, theirs.dtype, theirs.shape), context
    inexact = theirs.is_complex() or (loosely and theirs.is_floating_point())
    rtol = 4 * torch.finfo(theirs.dtype).eps if inexact else 0
    torch.testing.assert_close(ours, theirs, rtol=rtol, atol=rtol, equal_nan=True, msg=lambda m: f"{context}: {m}")


def test_no_operator_is_left_out():
    assert sorted([*UNARY, *BINARY, *REDUCTIONS, *OTHERS]) == sorted(ops.__all__)


@pytest.mark.parametrize("name", UNARY)
def test_unary(name):
    reference, dtypes = UNARY[name]
    for dtype, special in itertools.product(dtypes, (True, False)):
        x = sample(dtype, (9, 37), special=special).T
        # PyTorch's own square root is not correctly rounded on every CPU.
        check(getattr(ops, name)(x), reference(x), dtype, name in ROUNDED_OTHERWISE or name == "sqrt")


@pytest.mark.parametrize("name", BINARY)
def test_binary(name):
    for first, second in itertools.product(BINARY[name], repeat=2):
        if name == "sub" and torch.bool in (first, second):
            continue  # PyTorch refuses it.
        special = not (first.is_complex or second.is_complex)
        a, b = sample(first, (3, 1, 37), 1, special), sample(second, (5, 37), 2, special)
        if name == "div" and not special:
            b[b == 0] = 1
        check(getattr(ops, name)(a, b), getattr(torch, name)(a, b), (first, second))


@pytest.mark.parametrize("name", WITH_SCALAR)
def test_binary_with_a_scalar(name):
    for dtype, scalar in itertools.product(BINARY[name], (True, 3, 2.5, 1 / 3)):
        if name == "sub" and (dtype is torch.bool or scalar is True):
            continue
        x = sample(dtype, (75,))
        ours, theirs = getattr(ops, name)(x, scalar), getattr(torch, name)(x, scalar)
        if dtype is torch.complex64 and isinstance(scalar, float) and theirs.is_complex():
            assert ours.dtype is torch.complex128
            ours = ours.to(dtype)
        check(ours, theirs, (dtype, scalar), loosely=scalar == 1 / 3)


@pytest.mark.parametrize("name", ["add", "sub"])
def test_alpha(name):
    for dtype in INTEGERS + FLOATS + COMPLEX:
        a, b = sample(dtype, (75,), 1), sample(dtype, (75,), 2, special=False)
        check(getattr(ops, name)(a, b, alpha=2), getattr(torch, name)(a, b, alpha=2), dtype)


def test_div_takes_a_rounding_mode():
    x = sample(torch.int32, (75,))
    check(ops.div(x, -5, rounding_mode="floor"), torch.div(x, -5, rounding_mode="floor"), "floor")


@pytest.mark.parametrize("name", REDUCTIONS)
def test_reduction(name):
    reference, dtypes = REDUCTIONS[name]
    for dtype, dim, keepdim in itertools.product(dtypes, (0, -1, (0, 2), (0, 1, 2)), (False, True)):
        x = sample(dtype, (4, 3, 37))
        theirs = reference(x, dim, keepdim)
        if name in ROUNDED_OTHERWISE and dtype in FLOATS:
            theirs = reference(x.double(), dim, keepdim).to(theirs.dtype)
        if name in ("all", "any"):
            theirs = theirs.bool()  # PyTorch keeps u8.
        check(getattr(ops, name)(x, dim, keepdim), theirs, (dtype, dim), name in ROUNDED_OTHERWISE)
    x = sample(torch.float32, (4, 5), special=False)
    check(getattr(ops, name)(x), reference(x), "all axes", loosely=True)


def test_reduction_in_a_chosen_dtype():
    x = sample(torch.int16, (4, 37))
    check(ops.reduce_sum(x, 1, dtype=torch.int8), torch.sum(x, 1, dtype=torch.int8), "sum")
    check(ops.mean(x, 1, dtype=torch.float64), torch.mean(x, 1, dtype=torch.float64), "mean", loosely=True)


@pytest.mark.filterwarnings("ignore:Casting complex values")
def test_cast_and_copy():
    float8s = [torch.float8_e4m3fn, torch.float8_e5m2, torch.float8_e4m3fnuz, torch.float8_e5m2fnuz]
    for source, target in itertools.product(NUMBERS + float8s, repeat=2):
        # What PyTorch makes of a float outside an integer's range depends on the CPU.
        x = sample(source, (75,), special=source in FLOATS and target in FLOATS)
        if target is torch.uint8 and source not in INTEGERS:
            x = sample(torch.float32, (75,), special=False).abs().to(source)
        for ours in (ops.cast(x, target), ops.copy(torch.empty(2, 75, dtype=target), x)[1]):
            assert ours.dtype is target
            wide = torch.float32 if target in float8s else target
            check(ours.to(wide), x.to(target).to(wide), (source, target))


def test_expand_zero_fill_and_nan_to_num():
    for dtype in NUMBERS:
        x = sample(dtype, (7, 1))
        check(ops.expand(x, (2, -1, 5)), x.expand(2, -1, 5), dtype)
        check(ops.zero(x.clone()), x.clone().zero_(), dtype)
        check(ops.fill(x.clone(), 2.5), x.clone().fill_(2.5), dtype)
        if dtype in REALS and dtype is not torch.float64:
            check(ops.nan_to_num(x, 0.1, 2, -3), torch.nan_to_num(x, 0.1, 2, -3), dtype)


def test_where():
    condition = sample(torch.bool, (5, 1))
    for first, second in itertools.product(NUMBERS, repeat=2):
        a, b = sample(first, (37,), 1), sample(second, (5, 37), 2)
        check(ops.where(condition, a, b), torch.where(condition, a, b), (first, second))


def test_closeness():
    for dtype in NUMBERS:
        a, b = sample(dtype, (9, 37), 1), sample(dtype, (9, 37), 2)
        wide_a, wide_b = (x.to(torch.complex128 if dtype.is_complex else torch.float64) for x in (a, b))
        check(ops.is_close(a, b, 0.137, 0.71, True), torch.isclose(wide_a, wide_b, 0.137, 0.71, True), dtype)
        for x, y in ((a, a), (a, b), (a[1:], a[1:].clone()), (a[1:], a[2:])):
            assert ops.equal(x, y).item() is torch.equal(x, y)
        if dtype in (*HALVES, torch.float32, torch.int8, torch.uint8, torch.int32):
            count = ((a.float() - b.float()).abs() > 0.71 + 0.137 * b.float().abs()).sum()
            check(ops.data_compare(a, b, 0.71, 0.137), count.float(), dtype)
        if dtype in (torch.float16, torch.float32):
            check(ops.approximate_equal(a, b, 0.71), (a.float() - b.float()).abs() < 0.71, dtype)


def test_dtypes_that_no_chip_takes():
    for name, dtype in (("neg", torch.int16), ("neg", torch.uint8), ("abs", torch.complex128)):
        x = sample(dtype, (75,))
        check(getattr(ops, name)(x), getattr(torch, name)(x), (name, dtype))
    x = sample(torch.float64, (75,))
    check(ops.nan_to_num(x, 0.1, 2, -3), torch.nan_to_num(x, 0.1, 2, -3), "nan_to_num")


def test_argmax():
    for dtype, dim, keepdim in itertools.product(INTEGERS + FLOATS, (None, 0, -1), (False, True)):
        x = sample(dtype, (37, 4, 3)).permute(2, 1, 0)
        check(ops.argmax(x, dim, keepdim), torch.argmax(x, dim, keepdim), (dtype, dim, keepdim))


def test_layer_norm():
    for dtype, shape, affine in itertools.product(FLOATS, ((37,), (3, 37)), (False, True)):
        x = sample(dtype, (4, 3, 37), special=False)
        factors = [sample(dtype, shape, seed, special=False) for seed in (1, 2) if affine]
        theirs = torch.nn.functional.layer_norm(x.double(), shape, *(each.double() for each in factors))
        # A few roundings of the scaled value and the bias, which reach about 16 together and may cancel.
        tolerance = 4 * 16 * torch.finfo(torch.promote_types(dtype, torch.float32)).eps
        ours = ops.layer_norm(x, shape, *factors)
        torch.testing.assert_close(ours, theirs.to(dtype), rtol=torch.finfo(dtype).eps, atol=tolerance)


def test_cat():
    for first, second, dim in itertools.product(NUMBERS, NUMBERS, (0, -1)):
        parts = [sample(first, (5, 7), 1), sample(second, (7, 5), 2).T, sample(first, (5, 7), 3)]
        check(ops.cat(parts, dim), torch.cat(parts, dim), (first, second, dim))


def test_index_select():
    for dtype, dim, index_dtype in itertools.product(NUMBERS, (0, 1, -1), (torch.int32, torch.int64)):
        x, index = sample(dtype, (4, 5, 6)), torch.tensor([3, 0, 0, 2, 1], dtype=index_dtype)
        check(ops.index_select(x, dim, index), torch.index_select(x, dim, index), (dtype, dim))


def test_matmul():
    shapes = [((37,), (37,)), ((5, 37), (37,)), ((37,), (2, 37, 5)), ((2, 1, 9, 37), (3, 37, 21))]
    for dtype, (left, right) in itertools.product(INTEGERS + FLOATS + COMPLEX, shapes):
        # Whole numbers, whose sums are exact in any order.
        a, b = sample(torch.int8, left, 1).to(dtype), sample(torch.int8, right, 2).to(dtype)
        wide = torch.float64 if dtype in HALVES else dtype
        check(ops.matmul(a, b), torch.matmul(a.to(wide), b.to(wide)).to(dtype), (dtype, left, right))


@pytest.mark.parametrize("name", torch_cases.CASES)
def test_with_pytorchs_arguments(name):
    reference, dtypes, make_calls = torch_cases.CASES[name]
    for dtype in dtypes:
        for arguments, keywords in make_calls(torch_cases.Draw(dtype)):
            # PyTorch rounds at every step, so its answer is taken in f64.
            theirs = reference(*torch_cases.widened(arguments), **torch_cases.widened(keywords))
            ours = getattr(ops, name)(*arguments, **keywords)
            pairs = zip(ours, theirs, strict=True) if isinstance(ours, tuple) else [(ours, theirs)]
            for got, right in pairs:
                result = torch.as_tensor(got)
                right_dtype = dtype if right.dtype == torch.float64 and dtype in FLOATS else right.dtype
                tolerance = {torch.float64: 1e-12, torch.float32: 4e-6}.get(right_dtype, 0)
                tolerance = torch.finfo(dtype).eps if right_dtype in HALVES else tolerance
                torch.testing.assert_close(
                    result, right.to(right_dtype), rtol=tolerance, atol=tolerance, equal_nan=True
                )


def test_random_values_are_distributed_as_pytorchs():
    torch.manual_seed(0)
    count = 50_000
    pairs = [
        (ops.uniform(torch.empty(count), -1, 3, seed=1), torch.empty(count).uniform_(-1, 3)),
        (ops.normal(torch.empty(count), 2, 0.5, seed=1), torch.empty(count).normal_(2, 0.5)),
        (ops.bernoulli(torch.full((count,), 0.3), seed=1), torch.bernoulli(torch.full((count,), 0.3))),
    ]
    shares = torch.tensor([0.02, 0.25, 0.5, 0.68, 0.72, 0.98])
    for ours, theirs in pairs:
        torch.testing.assert_close(ours.quantile(shares), theirs.quantile(shares), rtol=0, atol=0.05)
