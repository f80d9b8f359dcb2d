"""A call of each C entry as its clients make it, with NumPy's answer."""

import math
from dataclasses import dataclass

import numpy as np
from aclnn_client import BLOCKED, INT4, Described
from numpy.lib.stride_tricks import sliding_window_view

F16, F32, F64, I32, I64 = np.float16, np.float32, np.float64, np.int32, np.int64
generator = np.random.default_rng(0)
CASES = []


@dataclass
class Out:
    """An output, and what it must hold afterwards. It starts as `before`, for an entry that works in place."""

    right: np.ndarray
    dtype: type | None = None
    before: np.ndarray | None = None


def case(entry, *arguments):
    CASES.append((entry, arguments))


def values(*shape, low=-2, high=2, dtype=F32):
    return generator.uniform(low, high, shape).astype(dtype)


def both_ways(entry, right, first, *others):
    case(entry, first, *others, Out(right))
    case(f"Inplace{entry}", Out(right, first.dtype, first), *others)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return (x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2).astype(x.dtype)


def softmax(x, axis=-1):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def add_functions_of_one_tensor():
    x, unit, over_one = values(37, 3).T, values(3, 37, low=-0.9, high=0.9), values(3, 37, low=1.1, high=9, dtype=F64)
    for name in ("Exp", "Sin", "Cos", "Tan", "Reciprocal"):
        both_ways(name, getattr(np, name.lower())(x), x)
    for name, right in (
        ("Log", np.log(over_one)),
        ("Sqrt", over_one**0.5),
        ("Rsqrt", over_one**-0.5),
        ("Neg", -over_one),
    ):
        both_ways(name, right, over_one)
    for name in (
        "Exp2",
        "Expm1",
        "Sinh",
        "Cosh",
        "Tanh",
        "Sinc",
        "Floor",
        "Ceil",
        "Trunc",
        "Round",
        "Sign",
        "Signbit",
        "Abs",
    ):
        case(name, x, Out(getattr(np, name.lower())(x)))
    for name in ("Log2", "Log10", "Log1p"):
        case(name, over_one, Out(getattr(np, name.lower())(over_one)))
    for name in ("sin", "cos", "tan", "sinh", "tanh"):
        case(f"A{name}", unit, Out(getattr(np, f"arc{name}")(unit)))
    case("Acosh", over_one, Out(np.arccosh(over_one)))
    case("RoundDecimals", x, 1, Out(np.round(x, 1)))
    case("RoundDecimals", I32([15, 25, -36]), -1, Out(I32([20, 20, -40])))
    case("Real", (x + 2j).astype(np.complex64), Out(x))
    case("Cast", x, I32, Out(x.astype(I32)))
    odd = F32([np.nan, np.inf, -np.inf, 0, 1])
    for name in ("IsFinite", "IsInf", "IsPosInf", "IsNegInf"):
        case(name, odd, Out(getattr(np, name.lower())(odd)))
    both_ways("NanToNum", F32([7, 8, 9, 0, 1]), odd, 7, 8, 9)
    both_ways("LogicalNot", odd == 0, odd)


def add_activations():
    x = values(3, 38, low=-5, high=5)
    left, right = x[:, :19], x[:, 19:]
    case("Relu", x, Out(np.maximum(x, 0)))
    case("Relu", x, Out(np.maximum(x, 0).astype(I32)))
    case("LeakyRelu", x, 0.25, Out(np.where(x > 0, x, x / 4)))
    case("Sigmoid", x, Out(sigmoid(x)))
    case("Silu", x.astype(F16), Out(x * sigmoid(x), F16))
    case("Hardsigmoid", x, Out(np.clip((x + 3) / 6, 0, 1)))
    case("Hardswish", x, Out(x * np.clip((x + 3) / 6, 0, 1)))
    case("Gelu", x, Out(gelu(x)))
    case("GeluV2", x, 0, Out(gelu(x)))
    case("GeluV2", x, 1, Out(x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2))
    case("Elu", x, 2.0, 3.0, 0.5, Out(np.where(x > 0, 3 * x, 6 * np.expm1(x / 2))))
    case("Softplus", x, 2.0, 1.0, Out(np.where(2 * x > 1, x, np.log1p(np.exp(2 * x)) / 2)))
    case("InplaceThreshold", Out(np.where(x > 1, x, 7), F32, x), 1.0, 7.0)
    case("SwiGlu", x, 1, Out(left * sigmoid(left) * right))
    case("GeGluV3", x, 1, 0, True, Out(gelu(left) * right), Out(gelu(left)))
    low, high = values(38, high=0), values(3, 1, low=0)
    case("Clamp", x, -math.inf, 1.0, Out(np.minimum(x, 1)))
    case("Clamp", x.astype(I32), I32(-1), None, Out(np.maximum(x.astype(I32), -1)))
    case("ClampMin", x, 1.0, Out(np.maximum(x, 1)))
    both_ways("ClampMax", np.minimum(x, 1), x, 1.0)
    case("ClampTensor", x, low, high, Out(np.clip(x, low, high)))
    case("ClampMinTensor", x, low, Out(np.maximum(x, low)))
    case("ClampMaxTensor", x, high, Out(np.minimum(x, high)))


def add_functions_of_two_tensors():
    a, b = values(3, 37), values(37, low=0.5)
    i, j = values(3, 37, low=-40, high=40, dtype=I32), values(37, low=1, high=9, dtype=I32)
    for name, function, alpha in (
        ("Add", np.add, [2.0]),
        ("Sub", np.subtract, [2.0]),
        ("Mul", np.multiply, []),
        ("Div", np.divide, []),
    ):
        factor = 2 if alpha else 1
        both_ways(name, function(a, factor * b), a, b, *alpha)
        both_ways(f"{name}s", function(a, factor * 3), a, 3.0, *alpha)
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        both_ways(f"{name.title()}Tensor", getattr(i, f"__{name}__")(j), i, j)
        both_ways(f"{name.title()}Scalar", getattr(i, f"__{name}__")(i[0, 0]), i, i[0, 0])
    both_ways("LogicalAnd", (a > 0) & (j > 4), a > 0, j > 4)
    both_ways("LogicalOr", (a > 0) | (j > 4), a > 0, j > 4)
    case("LogicalXor", a > 0, j > 4, Out((a > 0) ^ (j > 4)))
    case("Add", a > 0, j > 4, I32(1), Out((a > 0) | (j > 4)))
    case("Div", I64([2**62 + 3, -12]), I64([1, 4]), Out(I64([2**62 + 3, -3])))
    case("Rsubs", a, 3.0, 2.0, Out(3 - 2 * a))
    case("PowTensorScalar", j + 20, 9.0, Out((j + 20.0) ** 9))
    case("PowScalarTensor", 2.0, I32([-1, 40]), Out(F64([0.5, 2**40])))
    both_ways("PowTensorTensor", b**b, b, b)
    case("PowTensorTensor", j, j, Out(j**j))
    for name, function in (
        ("Atan2", np.arctan2),
        ("LogAddExp", np.logaddexp),
        ("LogAddExp2", np.logaddexp2),
        ("Maximum", np.maximum),
        ("Minimum", np.minimum),
    ):
        case(name, a, b, Out(function(a, b)))
    for name, function in (
        ("FloorDivide", np.floor_divide),
        ("FmodTensor", np.fmod),
        ("RemainderTensorTensor", np.mod),
    ):
        case(name, a, b, Out(function(a, b)))
        case(name, i, -j, Out(function(i, -j)))
    case("FloorDivide", I32([5, -(2**31)]), I32([0, -1]), Out(I32([0, -(2**31)])))
    case("FmodTensor", i, j, Out(np.fmod(i, j), F32))
    for mode, right in enumerate((a / b, np.trunc(a / b), a // b)):
        case("DivMod", a, b, mode, Out(right))
    case("Gcd", i, j, Out(np.gcd(i, j)))
    case("Heaviside", np.trunc(a), b.astype(F64), Out(np.heaviside(np.trunc(a), b)))
    case("SWhere", a > 0, a, b, Out(np.where(a > 0, a, b)))
    case("ForeachMulScalar", [a, b], np.array(3, F32), [Out(3 * a), Out(3 * b)])
    case("IsClose", a, b, 0.25, 0.5, False, Out(np.isclose(a, b, 0.25, 0.5)))
    case("Equal", a, a.copy(), Out(np.array([True])))
    case("DataCompare", a, np.trunc(a), 0.5, 0, Out(np.sum(abs(a - np.trunc(a)) > 0.5), F32))


def add_filling():
    case("InplaceOne", Out(np.ones((2, 3), bool)))
    case("InplaceZero", Out(np.zeros((2, 3), I32)))
    case("InplaceFillScalar", Out(np.full(5, 2.5, F16)), 2.5)
    case("InplaceCopy", Out(F32([[1, 2], [1, 2]])), I32([1, 2]))
    case("Expand", I32([1, 2]), [3, -1], Out(I32([[1, 2]] * 3)))
    case("Eye", 2, 3, Out(np.eye(2, 3, dtype=I64)))
    case("Arange", 1.0, 4.0, 0.5, Out(np.arange(1, 4, 0.5).reshape(1, 1, 1, 6), F16))
    case("Arange", 0.0, 1.0, 0.01, Out(np.arange(100) / 100, F32))
    case("Linspace", F64(1), F64(9), 5, Out(I32([1, 3, 5, 7, 9])))


def add_reductions():
    x = values(2, 3, 37, low=-1.5, high=1.5)
    holes = np.where(x > 1, np.nan, x)
    case("ReduceSum", x, [0, 1, 2], False, F32, Out(x.sum().reshape(1)))
    case("ReduceNansum", holes, [0, -1], True, F64, Out(np.nansum(holes, (0, 2), F64, keepdims=True)))
    case("Mean", x, [1], False, F32, Out(x.mean(1)))
    case("Prod", x[0, 0, :5], F64, Out(x[0, 0, :5].prod(dtype=F64).reshape(1)))
    case("ProdDim", x, 1, True, F32, Out(x.prod(1, keepdims=True)))
    case("Amax", x, [-1], False, Out(x.max(-1)))
    case("Amin", x, [-1], False, Out(x.min(-1)))
    case("Max", x, Out(x.max()))
    case("Min", x, Out(x.min().reshape(1)))
    case("All", x > -1, [1], False, Out((x > -1).all(1)))
    case("Any", x > 1, [1], False, Out((x > 1).any(1), np.uint8))
    case("ArgMax", x, 2, False, Out(x.argmax(2), I32))
    case("Norm", x, 2.0, [2], True, Out(np.linalg.norm(x, axis=2, keepdims=True)))
    case("Cumsum", x, -1, F32, Out(x.cumsum(-1)))
    case("Cumprod", x, I64(1), F64, Out(x.cumprod(1, F64)))
    case("Sort", np.trunc(x), True, -1, False, Out(np.sort(np.trunc(x))), Out(np.argsort(np.trunc(x), kind="stable")))
    case("Argsort", x, -1, True, Out(np.argsort(-x)))


def standardised(x, axes, eps):
    mean, rstd = x.mean(axes, keepdims=True), 1 / np.sqrt(x.var(axes, keepdims=True) + F32(eps))
    return (x - mean) * rstd, mean, rstd


def add_normalisation():
    x, other, gamma = values(1, 2, 6, 37), values(1, 2, 6, 37), values(37)
    case("Softmax", x, 2, Out(softmax(x, 2)))
    rstd = 1 / np.sqrt((x * x).mean(-1, keepdims=True))
    case("RmsNorm", x, gamma, 0, Out(x * rstd * gamma), Out(rstd[..., 0]))
    case("RmsNorm", x, gamma, 0, Out(x * rstd * gamma), Out(rstd.ravel()))
    case("AddRmsNorm", x - other, other, gamma, 0, Out(x * rstd * gamma), Out(rstd), Out(x))
    garbage = Described(np.zeros(12, F32), (1, 2, 6, 1), (-(2**62), 6, 1, 1))
    case("AddRmsNorm", x - other, other, gamma, 0, Out(x * rstd * gamma), garbage, Out(x))
    case("LayerNorm", x, [37], None, None, 0.1, Out(standardised(x, -1, 0.1)[0]), None, None)
    grouped, mean, rstd = standardised(x[0].reshape(2, 3, 74), -1, 0.1)
    case(
        "GroupNorm",
        x[0],
        None,
        None,
        2,
        6,
        37,
        3,
        0.1,
        Out(grouped.reshape(2, 6, 37)),
        Out(mean[..., 0]),
        Out(rstd[..., 0]),
    )
    misaligned = Described(np.zeros(7, F32), (2, 3), (3, 1), misalignment=2)
    case("GroupNorm", x[0], None, None, 2, 6, 37, 3, 0.1, Out(grouped.reshape(2, 6, 37)), None, misaligned)
    logits, labels = x[0, 0], softmax(other[0, 0])
    case(
        "SoftmaxCrossEntropyWithLogits",
        logits,
        labels,
        Out(-(labels * np.log(softmax(logits))).sum(1)),
        Out(softmax(logits) - labels),
    )


def add_layouts():
    x, index = values(4, 3, 5), I32([3, 0, 3])
    case("GatherV2", x, 0, index, Out(x[index]))
    case("GatherV2", x, -1, I64([[1, 4], [0, 0]]), Out(np.take(x, [[1, 4], [0, 0]], -1)))
    case("IndexSelect", x, 2, index, Out(x[..., index].copy()))
    case("InplaceIndexCopy", Out(np.stack([x[1] * 2, x[1], x[2], x[0] * 2]), F32, x), 0, I64([3, 0]), x[:2] * 2)
    case("InplaceIndexFillTensor", Out(np.where([[1], [0], [1]], F32(7), x), F32, x), 1, [2, 0, 2], 7.0)
    case("Slice", x, -1, 1, 5, 2, Out(x[..., 1:5:2]))
    case("Cat", [x, x[:, :1]], 1, Out(np.concatenate([x, x[:, :1]], 1)))
    case("Permute", x, [2, 0, 1], Out(x.transpose(2, 0, 1)))
    for axis, rows in enumerate((1, 4, 12, 60)):
        case("Flatten", x, axis, Out(x.reshape(rows, -1)))
    case("Repeat", x, [1, 2, 3], Out(np.tile(x, (1, 2, 3))))
    case("RepeatInterleaveIntWithDim", x, 2, 1, 6, Out(np.repeat(x, 2, 1)))
    case("Roll", x, [1, -2], [0, 2], Out(np.roll(x, (1, -2), (0, 2))))
    case("Tril", x, -1, Out(np.tril(x, -1)))
    both_ways("Triu", np.triu(x, 1), x, 1)
    case("ConstantPadNd", x, [1, 2, 0, 3], 7.0, Out(np.pad(x, ((0, 0), (0, 3), (1, 2)), constant_values=7)))
    case("ReflectionPad1d", x, [4, 1], Out(np.pad(x, ((0, 0), (0, 0), (4, 1)), "reflect")))


def add_products():
    x, weight = values(2, 3, 70), values(9, 70, dtype=F16)
    blocked = Described(weight, (70, 9), (1, 70), format=BLOCKED)
    case("TransMatmulWeight", Out(weight, F16, weight))
    case("Mm", x[0], blocked, Out(x[0] @ weight.T), 2)
    case("BatchMatMul", x, weight.T[None], Out(x @ weight.T), 2)
    case("Matmul", x, weight.T, Out(x @ weight.T), 1)
    case("Mv", x[0].T, x[1, :, 0], Out(x[0].T @ x[1, :, 0]), 1)
    case("Dot", x[0, 0], x[1, 1], Out(x[0, 0] @ x[1, 1]))
    case("Dot", np.array(2, F32), np.array(3, F32), Out(F32(6)))
    case("Einsum", [x[0, 0], x[1, :, 0]], "a,b->ab", Out(np.outer(x[0, 0], x[1, :, 0])))
    left, right = values(2, 3, 2, 4), values(2, 3, 2, 5, 4)
    case("Einsum", [left, right], "abcd,abced->abce", Out(np.einsum("abcd,abced->abce", left, right)))


def half_bytes(numbers):
    """Element 2i in the low half of byte i."""
    halves = np.append(numbers, [0] * (numbers.size % 2)).astype(np.uint8) & 15
    return halves[0::2] | halves[1::2] << 4


def add_quantised_products():
    x, scales = values(2, 64, dtype=F16), values(5, 2, low=0.01, high=0.1, dtype=F16)
    whole = generator.integers(-8, 8, (5, 64))
    right = Out(x.astype(F32) @ (whole * np.repeat(scales, 32, 1)).T, F16)
    for weight in (
        whole.astype(np.int8).T,
        Described(half_bytes(whole), (64, 5), (1, 64), dtype=INT4),
        Described(half_bytes(np.append([0, 0], whole)), (64, 5), (1, 64), 2, INT4),
        Described(half_bytes(np.append([0], whole)), (64, 5), (1, 64), 1, INT4),
        Described(half_bytes(whole.T.ravel()), (64, 5), (5, 1), dtype=INT4),
    ):
        case("WeightQuantBatchMatmulV2", x, weight, scales.T, None, None, None, None, 32, right)
    shifted = Out(x.astype(F32) @ ((whole + scales[:, 1:]) * scales[:, :1]).T, F16)
    case(
        "WeightQuantBatchMatmulV2", x, whole.astype(np.int8).T, scales.T[:1], scales.T[1:], None, None, None, 0, shifted
    )


def attention_arguments(query, key, value, shift, out, layout="BSND", window=65535, sparse_mode=0, mask=None):
    sizes = query.shape[2], 0.25, window, window, layout, key.shape[2]
    return query, [key], [value], shift, mask, *[None] * 19, *sizes, sparse_mode, 2, 0, 0, False, 0, 0, out, None


def add_attention():
    x, cos, sin = values(2, 3, 4, 8), values(1, 3, 1, 8), values(1, 3, 1, 8)
    halves = np.concatenate([-x[..., 4:], x[..., :4]], -1)
    neighbours = np.stack([-x[..., 1::2], x[..., 0::2]], -1).reshape(x.shape)
    for mode, turned in enumerate((halves, neighbours)):
        case("RotaryPositionEmbedding", x, cos, sin, mode, Out(x * cos + turned * sin))
    query, key, value = values(2, 3, 4, 16, dtype=F16), values(2, 5, 2, 16, dtype=F16), values(2, 5, 2, 16, dtype=F16)
    shift = np.broadcast_to(np.triu(np.full((3, 5), -np.inf, F16), 2), (1, 4, 3, 5))
    weights = softmax(np.einsum("bqhd,bkhd->bhqk", query, np.repeat(key, 2, 2), dtype=F32) / 4 + shift)
    right = Out(np.einsum("bhqk,bkhd->bqhd", weights, np.repeat(value, 2, 2)), F16)
    case("FusedInferAttentionScoreV2", *attention_arguments(query, key, value, shift, right))


def add_windows():
    line, taps = values(2, 3, 9), values(3, 1, 4)
    right = np.einsum("ncpt,ct->ncp", sliding_window_view(line, 4, 2), taps[:, 0])
    case("Convolution", line, taps, None, [1], [0], [1], False, [0], 3, Out(right), 0)
    spread = np.zeros((2, 1, 20), F32)
    for place in range(9):
        spread[..., 2 * place : 2 * place + 4] += np.einsum("ni,iot->not", line[..., place], taps)
    case("Convolution", line, taps, None, [2], [0], [1], True, [0], 1, Out(spread), 0)
    image = values(2, 3, 5, 6)
    windows = sliding_window_view(np.pad(image, ((0, 0), (0, 0), (1, 1), (0, 0))), (2, 3), (2, 3))[:, :, ::2]
    case("Im2col", image, [2, 3], [1, 1], [1, 0], [2, 1], Out(windows.transpose(0, 1, 4, 5, 2, 3).reshape(2, 18, -1)))
    case("AvgPool2d", image, [2, 3], [2, 1], [1, 0], False, True, 0, 0, Out(windows.mean((4, 5))))
    largest = sliding_window_view(image, (2, 3), (2, 3))[:, :, ::2].max((4, 5))
    case("MaxPool", image, [2, 3], [2, 1], 0, [0, 0, 0, 0], [1, 1], 0, Out(largest))
    case("UpsampleNearest2d", image, [7, 4], Out(image[:, :, np.arange(7) * 5 // 7][..., np.arange(4) * 6 // 4]))


def add_linear_algebra():
    square, tall = values(2, 4, 4, dtype=F64) + 3 * np.eye(4), values(2, 4, 3, dtype=F64)
    case("Inverse", square, Out(np.linalg.inv(square)))
    case("Slogdet", square, *map(Out, np.linalg.slogdet(square)))
    case("Slogdet", np.arange(1.0, 10).reshape(3, 3), Out(F64(0)), Out(F64(-np.inf)))
    for matrices in (tall, tall.swapaxes(1, 2), square):
        for mode, name in enumerate(("reduced", "complete")):
            case("LinalgQr", matrices, mode, *map(Out, np.linalg.qr(matrices, name)))
    case("LinalgQr", tall, 2, np.zeros(0), Out(np.linalg.qr(tall, "r")))
    case("TriangularSolve", tall, square, False, False, False, Out(np.linalg.solve(np.tril(square), tall)), Out(square))
    case("LinalgCross", tall, square[:1, :1, :3], -1, Out(np.cross(tall, square[:1, :1, :3])))


add_functions_of_one_tensor()
add_activations()
add_functions_of_two_tensors()
add_filling()
add_reductions()
add_normalisation()
add_layouts()
add_products()
add_quantised_products()
add_attention()
add_windows()
add_linear_algebra()
