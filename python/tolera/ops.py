# Generated from the definitions in src/ops by `make generate`. Do not edit.
"""Every operator of the registry. Results come back in the first tensor's kind of array."""

from collections.abc import Sequence

from tolera._arrays import DTypeLike, Tensor, TensorLike
from tolera._core import Operator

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
    "mul",
    "div",
    "maximum",
    "minimum",
    "all",
    "any",
    "reduce_sum",
    "mean",
    "amax",
    "amin",
    "max",
    "min",
    "argmax",
    "cast",
    "copy",
    "expand",
    "zero",
    "fill",
    "cat",
    "index_select",
    "layer_norm",
    "matmul",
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
_mul = Operator("mul")
_div = Operator("div")
_maximum = Operator("maximum")
_minimum = Operator("minimum")
_all = Operator("all")
_any = Operator("any")
_reduce_sum = Operator("reduce_sum")
_mean = Operator("mean")
_amax = Operator("amax")
_amin = Operator("amin")
_max = Operator("max")
_min = Operator("min")
_argmax = Operator("argmax")
_cast = Operator("cast")
_copy = Operator("copy")
_expand = Operator("expand")
_zero = Operator("zero")
_fill = Operator("fill")
_cat = Operator("cat")
_index_select = Operator("index_select")
_layer_norm = Operator("layer_norm")
_matmul = Operator("matmul")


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
) -> Tensor:
    """
    self / other. Integers and bool are divided in f32.

    Dtypes: bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128
    """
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


def cast(
    self: TensorLike,
    dtype: DTypeLike,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Converts to dtype. Floats round to nearest even; to an integer they truncate and saturate, and NaN gives 0.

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
    normalized_shape lists. The variance divides by the count. It is computed in f64.

    Dtypes: f16 bf16 f32 f64
    """
    return _layer_norm.call(input, normalized_shape, weight, bias, eps, out, mean, rstd)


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
