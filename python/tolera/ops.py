# Generated from the definitions in src/ops by `make generate`. Do not edit.
"""Every operator of the registry. Results come back in the first tensor's kind of array."""

from collections.abc import Sequence

from tolera._core import Operator
from tolera.inputs._arrays import DTypeLike, Tensor, TensorLike

__all__ = [  # noqa: RUF022
    "is_close",
    "equal",
    "data_compare",
    "eq",
    "ne",
    "lt",
    "le",
    "gt",
    "ge",
    "approximate_equal",
    "is_finite",
    "is_inf",
    "is_pos_inf",
    "is_neg_inf",
    "logical_and",
    "logical_or",
    "logical_xor",
    "logical_not",
    "where",
    "sqrt",
    "rsqrt",
    "reciprocal",
    "abs",
    "neg",
    "nan_to_num",
    "add",
    "sub",
    "rsub",
    "mul",
    "div",
    "maximum",
    "minimum",
    "floor",
    "ceil",
    "trunc",
    "round",
    "sign",
    "signbit",
    "floor_divide",
    "trunc_divide",
    "divide",
    "fmod",
    "remainder",
    "gcd",
    "exp",
    "exp2",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "acosh",
    "atanh",
    "sinc",
    "atan2",
    "logaddexp",
    "logaddexp2",
    "pow",
    "relu",
    "leaky_relu",
    "sigmoid",
    "silu",
    "hardsigmoid",
    "hardswish",
    "gelu",
    "elu",
    "softplus",
    "swiglu",
    "geglu",
    "threshold",
    "heaviside",
    "clamp",
    "clamp_min",
    "clamp_max",
    "all",
    "any",
    "reduce_sum",
    "prod",
    "mean",
    "amax",
    "amin",
    "max",
    "min",
    "argmax",
    "nansum",
    "norm",
    "cumsum",
    "cumprod",
    "sort",
    "argsort",
    "cast",
    "copy",
    "expand",
    "zero",
    "fill",
    "real",
    "ones",
    "eye",
    "arange",
    "linspace",
    "uniform",
    "normal",
    "bernoulli",
    "cat",
    "index_select",
    "index_copy",
    "index_copy_",
    "index_fill",
    "slice",
    "permute",
    "flatten",
    "repeat",
    "repeat_interleave",
    "roll",
    "tril",
    "triu",
    "pad",
    "constant_pad_nd",
    "reflection_pad1d",
    "layer_norm",
    "group_norm",
    "rms_norm",
    "add_rms_norm",
    "softmax",
    "softmax_cross_entropy",
    "matmul",
    "mm",
    "bmm",
    "mv",
    "dot",
    "einsum",
    "weight_quant_matmul",
    "rotary_embedding",
    "scaled_dot_product_attention",
    "convolution",
    "unfold",
    "max_pool2d",
    "avg_pool2d",
    "upsample_nearest2d",
    "inverse",
    "slogdet",
    "qr",
    "triangular_solve",
    "cross",
]

_is_close = Operator("is_close")
_equal = Operator("equal")
_data_compare = Operator("data_compare")
_eq = Operator("eq")
_ne = Operator("ne")
_lt = Operator("lt")
_le = Operator("le")
_gt = Operator("gt")
_ge = Operator("ge")
_approximate_equal = Operator("approximate_equal")
_is_finite = Operator("is_finite")
_is_inf = Operator("is_inf")
_is_pos_inf = Operator("is_pos_inf")
_is_neg_inf = Operator("is_neg_inf")
_logical_and = Operator("logical_and")
_logical_or = Operator("logical_or")
_logical_xor = Operator("logical_xor")
_logical_not = Operator("logical_not")
_where = Operator("where")
_sqrt = Operator("sqrt")
_rsqrt = Operator("rsqrt")
_reciprocal = Operator("reciprocal")
_abs = Operator("abs")
_neg = Operator("neg")
_nan_to_num = Operator("nan_to_num")
_add = Operator("add")
_sub = Operator("sub")
_rsub = Operator("rsub")
_mul = Operator("mul")
_div = Operator("div")
_maximum = Operator("maximum")
_minimum = Operator("minimum")
_floor = Operator("floor")
_ceil = Operator("ceil")
_trunc = Operator("trunc")
_round = Operator("round")
_sign = Operator("sign")
_signbit = Operator("signbit")
_floor_divide = Operator("floor_divide")
_trunc_divide = Operator("trunc_divide")
_divide = Operator("divide")
_fmod = Operator("fmod")
_remainder = Operator("remainder")
_gcd = Operator("gcd")
_exp = Operator("exp")
_exp2 = Operator("exp2")
_expm1 = Operator("expm1")
_log = Operator("log")
_log2 = Operator("log2")
_log10 = Operator("log10")
_log1p = Operator("log1p")
_sin = Operator("sin")
_cos = Operator("cos")
_tan = Operator("tan")
_asin = Operator("asin")
_acos = Operator("acos")
_atan = Operator("atan")
_sinh = Operator("sinh")
_cosh = Operator("cosh")
_tanh = Operator("tanh")
_asinh = Operator("asinh")
_acosh = Operator("acosh")
_atanh = Operator("atanh")
_sinc = Operator("sinc")
_atan2 = Operator("atan2")
_logaddexp = Operator("logaddexp")
_logaddexp2 = Operator("logaddexp2")
_pow = Operator("pow")
_relu = Operator("relu")
_leaky_relu = Operator("leaky_relu")
_sigmoid = Operator("sigmoid")
_silu = Operator("silu")
_hardsigmoid = Operator("hardsigmoid")
_hardswish = Operator("hardswish")
_gelu = Operator("gelu")
_elu = Operator("elu")
_softplus = Operator("softplus")
_swiglu = Operator("swiglu")
_geglu = Operator("geglu")
_threshold = Operator("threshold")
_heaviside = Operator("heaviside")
_clamp = Operator("clamp")
_clamp_min = Operator("clamp_min")
_clamp_max = Operator("clamp_max")
_all = Operator("all")
_any = Operator("any")
_reduce_sum = Operator("reduce_sum")
_prod = Operator("prod")
_mean = Operator("mean")
_amax = Operator("amax")
_amin = Operator("amin")
_max = Operator("max")
_min = Operator("min")
_argmax = Operator("argmax")
_nansum = Operator("nansum")
_norm = Operator("norm")
_cumsum = Operator("cumsum")
_cumprod = Operator("cumprod")
_sort = Operator("sort")
_argsort = Operator("argsort")
_cast = Operator("cast")
_copy = Operator("copy")
_expand = Operator("expand")
_zero = Operator("zero")
_fill = Operator("fill")
_real = Operator("real")
_ones = Operator("ones")
_eye = Operator("eye")
_arange = Operator("arange")
_linspace = Operator("linspace")
_uniform = Operator("uniform")
_normal = Operator("normal")
_bernoulli = Operator("bernoulli")
_cat = Operator("cat")
_index_select = Operator("index_select")
_index_copy = Operator("index_copy")
_index_copy_ = Operator("index_copy_")
_index_fill = Operator("index_fill")
_slice = Operator("slice")
_permute = Operator("permute")
_flatten = Operator("flatten")
_repeat = Operator("repeat")
_repeat_interleave = Operator("repeat_interleave")
_roll = Operator("roll")
_tril = Operator("tril")
_triu = Operator("triu")
_pad = Operator("pad")
_constant_pad_nd = Operator("constant_pad_nd")
_reflection_pad1d = Operator("reflection_pad1d")
_layer_norm = Operator("layer_norm")
_group_norm = Operator("group_norm")
_rms_norm = Operator("rms_norm")
_add_rms_norm = Operator("add_rms_norm")
_softmax = Operator("softmax")
_softmax_cross_entropy = Operator("softmax_cross_entropy")
_matmul = Operator("matmul")
_mm = Operator("mm")
_bmm = Operator("bmm")
_mv = Operator("mv")
_dot = Operator("dot")
_einsum = Operator("einsum")
_weight_quant_matmul = Operator("weight_quant_matmul")
_rotary_embedding = Operator("rotary_embedding")
_scaled_dot_product_attention = Operator("scaled_dot_product_attention")
_convolution = Operator("convolution")
_unfold = Operator("unfold")
_max_pool2d = Operator("max_pool2d")
_avg_pool2d = Operator("avg_pool2d")
_upsample_nearest2d = Operator("upsample_nearest2d")
_inverse = Operator("inverse")
_slogdet = Operator("slogdet")
_qr = Operator("qr")
_triangular_solve = Operator("triangular_solve")
_cross = Operator("cross")


def is_close(
    self: TensorLike,
    other: TensorLike,
    rtol: float = 1e-05,
    atol: float = 1e-08,
    equal_nan: bool = False,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where |self - other| <= atol + rtol * |other| in real arithmetic. An infinity is close only to itself.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _is_close.call(self, other, rtol, atol, equal_nan, out)


def equal(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Whether the shapes are the same and all values are exactly equal. NaN equals nothing; -0 equals +0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _equal.call(self, other, out)


def data_compare(
    x1: TensorLike,
    x2: TensorLike,
    atol: float = 1e-05,
    rtol: float = 0.001,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Counts where |x1 - x2| > atol + rtol * |x2| in f32. Beware: a NaN, or an infinite x2, never counts.

    Dtypes: i8 i32 u8 f16 bf16 f32
    """
    return _data_compare.call(x1, x2, atol, rtol, out)


def eq(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where self == other. NaN equals nothing.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _eq.call(self, other, out)


def ne(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where self != other, so also where either is NaN.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _ne.call(self, other, out)


def lt(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where self < other.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _lt.call(self, other, out)


def le(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where self <= other.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _le.call(self, other, out)


def gt(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where self > other.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _gt.call(self, other, out)


def ge(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where self >= other.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _ge.call(self, other, out)


def approximate_equal(
    x1: TensorLike,
    x2: TensorLike,
    tolerance: float = 1e-05,
    *,
    y: Tensor | None = None,
) -> Tensor:
    """
    True where |x1 - x2| < tolerance in f32, strictly: NaN, infinities and a tolerance of 0 give false.

    Dtypes: f16 bf16 f32
    """
    return _approximate_equal.call(x1, x2, tolerance, y)


def is_finite(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where self is neither NaN nor infinite.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _is_finite.call(self, out)


def is_inf(
    x: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where x is infinite.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _is_inf.call(x, out)


def is_pos_inf(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where self is +Inf.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64
    """
    return _is_pos_inf.call(self, out)


def is_neg_inf(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where self is -Inf.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64
    """
    return _is_neg_inf.call(self, out)


def logical_and(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where both are nonzero. NaN is nonzero.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _logical_and.call(self, other, out)


def logical_or(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where either is nonzero. NaN is nonzero.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _logical_or.call(self, other, out)


def logical_xor(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where just one is nonzero. NaN is nonzero.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _logical_xor.call(self, other, out)


def logical_not(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where self is zero.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _logical_not.call(self, out)


def where(
    condition: TensorLike,
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    self where the condition is true, and other elsewhere.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _where.call(condition, self, other, out)


def sqrt(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The square root, correctly rounded. A negative real gives NaN; a complex number its principal root.

    Dtypes: bool i8 i16 i32 i64 u8 f16 bf16 f32 f64 c64 c128
    """
    return _sqrt.call(self, out)


def rsqrt(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    1 / sqrt(self). A zero gives the infinity of its sign.

    Dtypes: bool i8 i16 i32 i64 u8 f16 bf16 f32 f64 c64 c128
    """
    return _rsqrt.call(self, out)


def reciprocal(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    1 / self. A zero gives the infinity of its sign.

    Dtypes: bool i8 i16 i32 i64 u8 f16 bf16 f32 f64 c64 c128
    """
    return _reciprocal.call(self, out)


def abs(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The absolute value. That of the lowest integer wraps to itself.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _abs.call(self, out)


def neg(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    -self. Integers wrap.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _neg.call(self, out)


def nan_to_num(
    self: TensorLike,
    nan: float,
    posinf: float,
    neginf: float,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Replaces NaN, +Inf and -Inf with the given numbers.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _nan_to_num.call(self, nan, posinf, neginf, out)


def add(
    self: TensorLike,
    other: TensorLike,
    alpha: complex | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    self + alpha * other. Integers wrap.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _add.call(self, other, alpha, out)


def sub(
    self: TensorLike,
    other: TensorLike,
    alpha: complex | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    self - alpha * other. Integers wrap.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _sub.call(self, other, alpha, out)


def rsub(
    input: TensorLike,
    other: TensorLike,
    alpha: complex | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    other - alpha * input. Integers wrap.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _rsub.call(input, other, alpha, out)


def mul(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    self * other. Integers wrap.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _mul.call(self, other, out)


def div(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
    rounding_mode: str | None = None,
) -> Tensor:
    """
    self / other. Integers and bool are divided in f32.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    if rounding_mode is not None:
        return _divide.call(self, other, rounding_mode, out)
    return _div.call(self, other, out)


def maximum(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The larger of the two, or NaN if either is NaN.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _maximum.call(self, other, out)


def minimum(
    self: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The smaller of the two, or NaN if either is NaN.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _minimum.call(self, other, out)


def floor(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Rounds toward -Inf.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _floor.call(input, out)


def ceil(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Rounds toward +Inf.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _ceil.call(input, out)


def trunc(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Rounds toward 0.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _trunc.call(input, out)


def round(
    input: TensorLike,
    decimals: int = 0,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Scales by 10 to the power decimals, rounds to the nearest whole number with ties to even, and scales back. A float
    that the scaling would overflow stays as it is. Integers are rounded exactly, and wrap.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _round.call(input, decimals, out)


def sign(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    -1, 0 or 1. NaN stays NaN as in NumPy, where PyTorch gives 0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _sign.call(input, out)


def signbit(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    True where the sign bit is set, as it is in -0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _signbit.call(input, out)


def floor_divide(
    input: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    input / other, rounded toward -Inf. An integer divided by 0 gives 0, as in NumPy.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _floor_divide.call(input, other, out)


def trunc_divide(
    input: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    input / other, rounded toward 0. An integer divided by 0 gives 0.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _trunc_divide.call(input, other, out)


def divide(
    input: TensorLike,
    other: TensorLike,
    rounding_mode: str = "none",
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    div, trunc_divide or floor_divide, as rounding_mode says.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _divide.call(input, other, rounding_mode, out)


def fmod(
    input: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The remainder with the sign of input. That of an integer by 0 is 0.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _fmod.call(input, other, out)


def remainder(
    input: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The remainder with the sign of other. That of an integer by 0 is 0.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _remainder.call(input, other, out)


def gcd(
    input: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The greatest common divisor, which is never negative unless it wraps. gcd(0, n) is abs(n).

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64
    """
    return _gcd.call(input, other, out)


def exp(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    e to the power input.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _exp.call(input, out)


def exp2(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    2 to the power input.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _exp2.call(input, out)


def expm1(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    exp(input) - 1, accurate near 0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _expm1.call(input, out)


def log(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The natural logarithm. 0 gives -Inf, and a negative number NaN.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _log.call(input, out)


def log2(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The logarithm to base 2.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _log2.call(input, out)


def log10(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The logarithm to base 10.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _log10.call(input, out)


def log1p(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    log(1 + input), accurate near 0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _log1p.call(input, out)


def sin(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The sine of an angle in radians, of any size.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _sin.call(input, out)


def cos(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The cosine of an angle in radians, of any size.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _cos.call(input, out)


def tan(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The tangent of an angle in radians, of any size.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _tan.call(input, out)


def asin(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The inverse sine; NaN outside [-1, 1].

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _asin.call(input, out)


def acos(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The inverse cosine; NaN outside [-1, 1].

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _acos.call(input, out)


def atan(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The inverse tangent.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _atan.call(input, out)


def sinh(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The hyperbolic sine.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _sinh.call(input, out)


def cosh(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The hyperbolic cosine.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _cosh.call(input, out)


def tanh(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The hyperbolic tangent.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _tanh.call(input, out)


def asinh(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The inverse hyperbolic sine.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _asinh.call(input, out)


def acosh(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The inverse hyperbolic cosine; NaN below 1.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _acosh.call(input, out)


def atanh(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The inverse hyperbolic tangent; infinite at 1 and -1, and NaN beyond.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _atanh.call(input, out)


def sinc(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    sin(pi * input) / (pi * input), and 1 at 0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _sinc.call(input, out)


def atan2(
    input: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The angle of the point (other, input), from -pi to pi.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _atan2.call(input, other, out)


def logaddexp(
    input: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    log(exp(input) + exp(other)), without overflow.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _logaddexp.call(input, other, out)


def logaddexp2(
    input: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    log2(exp2(input) + exp2(other)), without overflow.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _logaddexp2.call(input, other, out)


def pow(
    input: TensorLike,
    exponent: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    input to the power exponent. Integers wrap, and to a negative power give 0 unless input is 1 or -1. With a floating
    out they are computed as floats, and with an out in f64 everything is computed in f64.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _pow.call(input, exponent, out)


def relu(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The larger of input and 0. NaN stays NaN.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _relu.call(input, out)


def leaky_relu(
    input: TensorLike,
    negative_slope: float = 0.01,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    input where it is over 0, and elsewhere input * negative_slope.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _leaky_relu.call(input, negative_slope, out)


def sigmoid(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    1 / (1 + exp(-input)).

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _sigmoid.call(input, out)


def silu(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    input * sigmoid(input). -Inf gives the limit, -0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _silu.call(input, out)


def hardsigmoid(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    (input + 3) / 6, limited to [0, 1].

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _hardsigmoid.call(input, out)


def hardswish(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    input * hardsigmoid(input). -Inf gives the limit, -0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _hardswish.call(input, out)


def gelu(
    input: TensorLike,
    approximate: str = "none",
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    x * (1 + erf(x / sqrt(2))) / 2, or with approximate "tanh", x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) / 2.
    -Inf gives the limit, -0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _gelu.call(input, approximate, out)


def elu(
    input: TensorLike,
    alpha: float = 1,
    scale: float = 1,
    input_scale: float = 1,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    scale * input where input is over 0, and elsewhere alpha * scale * (exp(input_scale * input) - 1).

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _elu.call(input, alpha, scale, input_scale, out)


def softplus(
    input: TensorLike,
    beta: float = 1,
    threshold: float = 20,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    log(1 + exp(beta * input)) / beta, but input itself where beta * input is over threshold.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _softplus.call(input, beta, threshold, out)


def swiglu(
    input: TensorLike,
    dim: int = -1,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Halves input along dim, and gives silu of the first half times the second.

    Dtypes: f16 bf16 f32 f64
    """
    return _swiglu.call(input, dim, out)


def geglu(
    input: TensorLike,
    dim: int = -1,
    approximate: str = "none",
    activate_left: bool = True,
    *,
    out: Tensor | None = None,
    gate: Tensor | None = None,
) -> Tensor:
    """
    Halves input along dim, and gives gelu of one half times the other. gate gets the gelu, which is of the first half
    with activate_left. approximate is numbered as in gelu; llama.cpp means the reverse, and which a chip takes is
    unknown.

    Dtypes: f16 bf16 f32 f64
    """
    return _geglu.call(input, dim, approximate, activate_left, out, gate)


def threshold(
    input: TensorLike,
    threshold: complex,
    value: complex,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    input where it is over threshold, and value elsewhere. Unlike in PyTorch, NaN gives value too.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _threshold.call(input, threshold, value, out)


def heaviside(
    input: TensorLike,
    values: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    0 where input is negative, 1 where it is positive, and values, in the dtype of input, where it is 0. NaN stays NaN
    as in NumPy, where PyTorch gives 0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _heaviside.call(input, values, out)


def clamp(
    input: TensorLike,
    min: TensorLike | None = None,
    max: TensorLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    minimum(maximum(input, min), max). One bound may be left out. An integer scalar must fit the dtype.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _clamp.call(input, min, max, out)


def clamp_min(
    input: TensorLike,
    min: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    maximum(input, min). An integer scalar must fit the dtype.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _clamp_min.call(input, min, out)


def clamp_max(
    input: TensorLike,
    max: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    minimum(input, max). An integer scalar must fit the dtype.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _clamp_max.call(input, max, out)


def all(
    self: TensorLike,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Whether every element along the axes is nonzero.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _all.call(self, dim, keepdim, out)


def any(
    self: TensorLike,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Whether some element along the axes is nonzero.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _any.call(self, dim, keepdim, out)


def reduce_sum(
    self: TensorLike,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The sum along the axes, after converting to dtype. Floats add up in f64 and round once; integers wrap.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _reduce_sum.call(self, dim, keepdim, dtype, out)


def prod(
    input: TensorLike,
    dim: int | None = None,
    keepdim: bool = False,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The product along dim, or of all elements, after converting to dtype. Floats multiply in f64 and round once;
    integers wrap.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _prod.call(input, dim, keepdim, dtype, out)


def mean(
    self: TensorLike,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The mean along the axes, after converting to dtype. That of no elements is NaN.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _mean.call(self, dim, keepdim, dtype, out)


def amax(
    self: TensorLike,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The largest element along the axes. NaN wins.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _amax.call(self, dim, keepdim, out)


def amin(
    self: TensorLike,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The smallest element along the axes. NaN wins.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _amin.call(self, dim, keepdim, out)


def max(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The largest of all elements. NaN wins.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _max.call(self, out)


def min(
    self: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The smallest of all elements. NaN wins.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _min.call(self, out)


def argmax(
    input: TensorLike,
    dim: int | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The position of the first largest element along dim, or without dim in row-major order. NaN wins.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64
    """
    return _argmax.call(input, dim, keepdim, out)


def nansum(
    input: TensorLike,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    reduce_sum, with NaN counted as 0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _nansum.call(input, dim, keepdim, dtype, out)


def norm(
    input: TensorLike,
    p: complex | None = None,
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    sum(abs(input)^p)^(1 / p) along the axes, computed in f64. An infinite p gives the largest or the smallest size, and
    0 counts what is not zero.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _norm.call(input, p, dim, keepdim, out)


def cumsum(
    input: TensorLike,
    dim: int,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The running sum along dim, after converting to dtype. Floats add up in f64; integers wrap.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _cumsum.call(input, dim, dtype, out)


def cumprod(
    input: TensorLike,
    dim: int,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The running product along dim, after converting to dtype. Floats multiply in f64; integers wrap.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _cumprod.call(input, dim, dtype, out)


def sort(
    input: TensorLike,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    values: Tensor | None = None,
    indices: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """
    Sorts along dim; indices gets where each value came from. Equal values always keep their order. NaN counts as the
    largest.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return tuple(_sort.call(input, dim, descending, stable, values, indices))


def argsort(
    input: TensorLike,
    dim: int = -1,
    descending: bool = False,
    stable: bool = False,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The indices that sort gives.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _argsort.call(input, dim, descending, stable, out)


def cast(
    self: TensorLike,
    dtype: DTypeLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Converts to dtype. Floats round to nearest even, and to f8e4m3fn they saturate at 448. To an integer they truncate
    and saturate, and NaN gives 0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _cast.call(self, dtype, out)


def copy(
    self: Tensor,
    src: TensorLike,
) -> Tensor:
    """
    Broadcasts src into self, converting as cast does.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _copy.call(self, src)


def expand(
    self: TensorLike,
    size: int | Sequence[int],
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    A copy of self broadcast to size, in which -1 keeps a dimension.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _expand.call(self, size, out)


def zero(
    self: Tensor,
) -> Tensor:
    """
    Sets every element of self to 0.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f16 bf16 f32 f64 c64 c128
    """
    return _zero.call(self)


def fill(
    self: Tensor,
    value: complex,
) -> Tensor:
    """
    Sets every element of self to value, converting as cast does.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _fill.call(self, value)


def real(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    A copy of the real part.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _real.call(input, out)


def ones(
    size: int | Sequence[int],
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    A tensor of ones; by default in f32.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _ones.call(size, dtype, out)


def eye(
    n: int,
    m: int | None = None,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    n rows and m columns, or else n, with ones on the diagonal and zeros elsewhere; by default in f32.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _eye.call(n, m, dtype, out)


def arange(
    start: complex,
    end: complex | None = None,
    step: complex | None = None,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    start + i * step, for as long as that is short of end. Without end, it counts from 0 to start. It is computed in i64
    for integers and otherwise in f64; the default dtypes are i64 and f32. out may have any shape with as many elements.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _arange.call(start, end, step, dtype, out)


def linspace(
    start: complex,
    end: complex,
    steps: int,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    steps evenly spaced values from start to end, both included; one step gives start. They are computed in f64 and
    cast, by default to f32.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64
    """
    return _linspace.call(start, end, steps, dtype, out)


def uniform(
    self: Tensor,
    low: float = 0,
    high: float = 1,
    seed: int = 0,
    offset: int = 0,
) -> Tensor:
    """
    Fills self with uniform values in [low, high). Rounding never gives high.

    Dtypes: f16 bf16 f32 f64
    """
    return _uniform.call(self, low, high, seed, offset)


def normal(
    self: Tensor,
    mean: float = 0,
    std: float = 1,
    seed: int = 0,
    offset: int = 0,
) -> Tensor:
    """
    Fills self with normal values of that mean and standard deviation.

    Dtypes: f16 bf16 f32 f64
    """
    return _normal.call(self, mean, std, seed, offset)


def bernoulli(
    input: TensorLike,
    seed: int = 0,
    offset: int = 0,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    1 with the probability that input gives, and otherwise 0. NaN counts as 0. out may have any dtype.

    Dtypes: f16 bf16 f32 f64
    """
    return _bernoulli.call(input, seed, offset, out)


def cat(
    tensors: Sequence[TensorLike],
    dim: int = 0,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Joins the tensors along dim. They promote to one dtype, and have the same size on every other axis.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _cat.call(tensors, dim, out)


def index_select(
    input: TensorLike,
    dim: int,
    index: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The slices of input along dim that index lists. An index that is negative or too large is an error.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _index_select.call(input, dim, index, out)


def index_copy(
    input: TensorLike,
    dim: int,
    index: TensorLike,
    source: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    index_copy_ on a copy of input.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _index_copy.call(input, dim, index, source, out)


def index_copy_(
    self: Tensor,
    dim: int,
    index: TensorLike,
    source: TensorLike,
) -> Tensor:
    """
    Slice i of source along dim overwrites slice index[i] of self; the last of several stays. The cost follows source
    alone. An index that is negative or too large is an error.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _index_copy_.call(self, dim, index, source)


def index_fill(
    input: TensorLike,
    dim: int,
    index: TensorLike,
    value: complex,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    A copy of input, with value in the slices along dim that index lists. A negative index counts from the end, and one
    out of range is an error.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _index_fill.call(input, dim, index, value, out)


def slice(
    input: TensorLike,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    A copy of [start:end:step] along dim, as Python reads that. step is at least 1.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _slice.call(input, dim, start, end, step, out)


def permute(
    input: TensorLike,
    dims: int | Sequence[int],
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    A copy whose axis i is axis dims[i] of input.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _permute.call(input, dims, out)


def flatten(
    input: TensorLike,
    start_dim: int = 0,
    end_dim: int = -1,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    A copy in which the axes from start_dim to end_dim are one, in row-major order.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _flatten.call(input, start_dim, end_dim, out)


def repeat(
    input: TensorLike,
    repeats: int | Sequence[int],
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The whole tensor, repeats[i] times along axis i: a b becomes a b a b.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _repeat.call(input, repeats, out)


def repeat_interleave(
    input: TensorLike,
    repeats: int,
    dim: int | None = None,
    output_size: int | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Each element repeats times in turn along dim, or else of the flattened tensor: a b becomes a a b b. output_size must
    be the resulting length.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _repeat_interleave.call(input, repeats, dim, output_size, out)


def roll(
    input: TensorLike,
    shifts: int | Sequence[int],
    dims: int | Sequence[int] | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The element at i moves to (i + shift) mod n on each of dims, or else in row-major order.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _roll.call(input, shifts, dims, out)


def tril(
    input: TensorLike,
    diagonal: int = 0,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    In the last two axes, keeps the elements with column - row <= diagonal, and has zeros elsewhere.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _tril.call(input, diagonal, out)


def triu(
    input: TensorLike,
    diagonal: int = 0,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    In the last two axes, keeps the elements with column - row >= diagonal, and has zeros elsewhere.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _triu.call(input, diagonal, out)


def pad(
    input: TensorLike,
    pad: int | Sequence[int],
    mode: str = "constant",
    value: complex | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    constant_pad_nd, or with mode "reflect", reflection_pad1d on each of up to three axes.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _pad.call(input, pad, mode, value, out)


def constant_pad_nd(
    input: TensorLike,
    pad: int | Sequence[int],
    value: complex | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Surrounds input with value. pad has (before, after) pairs, starting from the last axis. A negative amount cuts.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _constant_pad_nd.call(input, pad, value, out)


def reflection_pad1d(
    input: TensorLike,
    padding: int | Sequence[int],
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Extends the last axis by (left, right), mirroring about its end elements without repeating them.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _reflection_pad1d.call(input, padding, out)


def layer_norm(
    input: TensorLike,
    normalized_shape: int | Sequence[int],
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    eps: float = 1e-05,
    *,
    out: Tensor | None = None,
    mean: Tensor | None = None,
    rstd: Tensor | None = None,
) -> Tensor:
    """
    (input - mean) * rstd * weight + bias, where rstd = 1 / sqrt(variance + eps), over the last axes, whose sizes
    normalized_shape lists. The variance divides by the count. The statistics are computed in f64.

    Dtypes: f16 bf16 f32 f64
    """
    return _layer_norm.call(input, normalized_shape, weight, bias, eps, out, mean, rstd)


def group_norm(
    input: TensorLike,
    num_groups: int,
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    eps: float = 1e-05,
    *,
    out: Tensor | None = None,
    mean: Tensor | None = None,
    rstd: Tensor | None = None,
) -> Tensor:
    """
    layer_norm over each of num_groups groups of neighbouring channels of input [n, c, ...]. weight and bias are [c];
    mean and rstd are [n, num_groups].

    Dtypes: f16 bf16 f32 f64
    """
    return _group_norm.call(input, num_groups, weight, bias, eps, out, mean, rstd)


def rms_norm(
    input: TensorLike,
    normalized_shape: int | Sequence[int],
    weight: TensorLike | None = None,
    eps: float | None = None,
    *,
    out: Tensor | None = None,
    rstd: Tensor | None = None,
) -> Tensor:
    """
    input * rstd * weight, where rstd = 1 / sqrt(mean(input^2) + eps), over the last axes, whose sizes normalized_shape
    lists. It is computed in f64. The default eps is the epsilon of f32, or for f64 of that.

    Dtypes: f16 bf16 f32 f64
    """
    return _rms_norm.call(input, normalized_shape, weight, eps, out, rstd)


def add_rms_norm(
    input: TensorLike,
    other: TensorLike,
    weight: TensorLike,
    eps: float = 1e-06,
    *,
    out: Tensor | None = None,
    rstd: Tensor | None = None,
    sum: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """
    sum = input + other, and then rms_norm of sum over the last axes that weight covers.

    Dtypes: f16 bf16 f32 f64
    """
    return tuple(_add_rms_norm.call(input, other, weight, eps, out, rstd, sum))


def softmax(
    input: TensorLike,
    dim: int,
    dtype: DTypeLike | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    exp(input - its maximum), divided by its sum along dim, after converting to dtype. A row that is all -Inf, or that
    holds NaN or +Inf, gives NaN.

    Dtypes: f16 bf16 f32 f64
    """
    return _softmax.call(input, dim, dtype, out)


def softmax_cross_entropy(
    logits: TensorLike,
    labels: TensorLike,
    *,
    loss: Tensor | None = None,
    gradient: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """
    loss is -sum(labels * log(softmax(logits))) along the last axis, where a label of 0 adds nothing. gradient is
    softmax(logits) - labels. It is computed in f64.

    Dtypes: f16 bf16 f32 f64
    """
    return tuple(_softmax_cross_entropy.call(logits, labels, loss, gradient))


def matmul(
    input: TensorLike,
    other: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The matrix product over the last two axes; the others broadcast. A vector counts as a row on the left and as a
    column on the right. f16 and bf16 add up in f32; integers wrap.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _matmul.call(input, other, out)


def mm(
    input: TensorLike,
    mat2: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    matmul of [m, k] and [k, n].

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _mm.call(input, mat2, out)


def bmm(
    input: TensorLike,
    mat2: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    matmul of [batch, m, k] and [batch, k, n]. Either batch may be 1.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _bmm.call(input, mat2, out)


def mv(
    input: TensorLike,
    vec: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    matmul of [m, k] and [k].

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _mv.call(input, vec, out)


def dot(
    input: TensorLike,
    tensor: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    matmul of two vectors, or the product of two tensors of rank 0.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _dot.call(input, tensor, out)


def einsum(
    equation: str,
    operands: Sequence[TensorLike],
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Einstein summation, with "...", repeated labels, broadcasting and an implicit result as in NumPy. The operands are
    multiplied from left to right.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _einsum.call(equation, operands, out)


def weight_quant_matmul(
    input: TensorLike,
    weight: TensorLike,
    scale: TensorLike,
    offset: TensorLike | None = None,
    group_size: int = 0,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    input [m, k] times (weight + offset) * scale, added up in f32. weight is i8 [k, n], or u8 [k / 2, n] with two signed
    weights of 4 bits in each byte, the earlier one in the low half. scale and offset have a row for each group_size
    rows of weights; 0 makes one group. Weights that are contiguous along k, in groups of a multiple of 32 and with no
    offset, are read in place.

    Dtypes: f16 bf16 f32
    """
    return _weight_quant_matmul.call(input, weight, scale, offset, group_size, out)


def rotary_embedding(
    input: TensorLike,
    cos: TensorLike,
    sin: TensorLike,
    mode: str = "half",
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    input * cos + turned(input) * sin along the last axis, where a pair (a, b) turns into (-b, a). Mode "half" pairs the
    two halves, and "interleave" pairs neighbours. A chip has two more modes, whose formulas are unknown.

    Dtypes: f16 bf16 f32 f64
    """
    return _rotary_embedding.call(input, cos, sin, mode, out)


def scaled_dot_product_attention(
    query: TensorLike,
    key: TensorLike,
    value: TensorLike,
    attn_mask: TensorLike | None = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    softmax(scale * query * key^T + attn_mask) * value, for [..., heads, tokens, features], with the scores in f32 or
    wider. A bool mask is true where a key counts. A query with no key left gives zeros. The default scale is 1 /
    sqrt(features). With enable_gqa, neighbouring heads of query share one of key and value. dropout_p must be 0.

    Dtypes: f16 bf16 f32 f64
    """
    return _scaled_dot_product_attention.call(
        query, key, value, attn_mask, dropout_p, is_causal, scale, enable_gqa, out
    )


def convolution(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: int | Sequence[int] | None = None,
    padding: int | Sequence[int] | None = None,
    dilation: int | Sequence[int] | None = None,
    transposed: bool = False,
    output_padding: int | Sequence[int] | None = None,
    groups: int = 1,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The cross-correlation of input [n, c, ...] with weight [out channels, c / groups, ...] over one to three axes, plus
    bias. If transposed, weight is [c, out channels / groups, ...]. A list has an entry for each axis, or one for all.
    The workspace holds the unfolded input.

    Dtypes: f16 bf16 f32 f64
    """
    return _convolution.call(input, weight, bias, stride, padding, dilation, transposed, output_padding, groups, out)


def unfold(
    input: TensorLike,
    kernel_size: int | Sequence[int],
    dilation: int | Sequence[int] | None = None,
    padding: int | Sequence[int] | None = None,
    stride: int | Sequence[int] | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The windows of input [n, c, h, w] as the columns of [n, c * kh * kw, windows], with zeros for the padding. n may be
    left out. A list is (height, width), or one number for both.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _unfold.call(input, kernel_size, dilation, padding, stride, out)


def max_pool2d(
    input: TensorLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] | None = None,
    padding: int | Sequence[int] | None = None,
    dilation: int | Sequence[int] | None = None,
    ceil_mode: bool = False,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The largest element of each window over the last two axes. NaN wins. A list is (height, width), or one number for
    both. The default stride is kernel_size.

    Dtypes: i8 i16 i32 i64 u8 f16 bf16 f32 f64
    """
    return _max_pool2d.call(input, kernel_size, stride, padding, dilation, ceil_mode, out)


def avg_pool2d(
    input: TensorLike,
    kernel_size: int | Sequence[int],
    stride: int | Sequence[int] | None = None,
    padding: int | Sequence[int] | None = None,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The mean of each window over the last two axes, computed in f64. A list is (height, width), or one number for both.
    The default stride is kernel_size. A divisor_override of 0 is none.

    Dtypes: f16 bf16 f32 f64
    """
    return _avg_pool2d.call(input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override, out)


def upsample_nearest2d(
    input: TensorLike,
    output_size: int | Sequence[int],
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Resizes the last two axes to output_size. Position p reads position floor(p * old size / new size), computed
    exactly.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f8e4m3fn f8e4m3fnuz f8e5m2 f8e5m2fnuz f8e8m0 f16 bf16 f32 f64 c64 c128
    """
    return _upsample_nearest2d.call(input, output_size, out)


def inverse(
    input: TensorLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The inverse of each square matrix, computed in f64. One that slogdet calls singular is an error.

    Dtypes: f16 bf16 f32 f64
    """
    return _inverse.call(input, out)


def slogdet(
    input: TensorLike,
    *,
    sign: Tensor | None = None,
    logabsdet: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """
    The sign of each determinant and the logarithm of its size, computed in f64. A matrix is singular, and gives 0 and
    -Inf, if a pivot is no larger than the rounding error that made it.

    Dtypes: f16 bf16 f32 f64
    """
    return tuple(_slogdet.call(input, sign, logabsdet))


def qr(
    input: TensorLike,
    mode: str = "reduced",
    *,
    q: Tensor | None = None,
    r: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """
    Factors [m, n] into q with orthonormal columns and an upper triangular r, by Householder reflections with LAPACK's
    signs, in f64. With k = min(m, n), "reduced" gives [m, k] and [k, n], "complete" [m, m] and [m, n], and "r" [0] and
    [k, n].

    Dtypes: f16 bf16 f32 f64
    """
    return tuple(_qr.call(input, mode, q, r))


def triangular_solve(
    input: TensorLike,
    A: TensorLike,
    upper: bool = True,
    transpose: bool = False,
    unitriangular: bool = False,
    *,
    solution: Tensor | None = None,
    cloned_coefficient: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """
    Solves A X = input, or with transpose A^T X = input, in f64. Only the upper or the lower triangle of A counts, and
    with unitriangular its diagonal is ones. cloned_coefficient is a copy of A. A zero on the diagonal gives Inf or NaN.

    Dtypes: f16 bf16 f32 f64
    """
    return tuple(_triangular_solve.call(input, A, upper, transpose, unitriangular, solution, cloned_coefficient))


def cross(
    input: TensorLike,
    other: TensorLike,
    dim: int = -1,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    The cross product along dim, which has length 3. The other axes broadcast. Integers wrap.

    Dtypes: i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
    return _cross.call(input, other, dim, out)
