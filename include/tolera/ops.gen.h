// Generated from the definitions in src/ops by `make generate`. Do not edit.
// Each function has done its work when it returns. docs/operators.md gives dtypes and defaults.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "tolera/input.h"

namespace tolera {

// True where |self - other| <= atol + rtol * |other| in real arithmetic. An infinity is close only to itself.
TOLERA_API void is_close(const View& self, const Input& other, const MutableView& out, double rtol = 1e-05,
                         double atol = 1e-08, bool equal_nan = false);

// Whether the shapes are the same and all values are exactly equal. NaN equals nothing; -0 equals +0.
TOLERA_API bool equal(const View& self, const Input& other);

// Counts where |x1 - x2| > atol + rtol * |x2| in f32. Beware: a NaN, or an infinite x2, never counts.
TOLERA_API float data_compare(const View& x1, const Input& x2, double atol = 1e-05, double rtol = 0.001);

// True where self == other. NaN equals nothing.
TOLERA_API void eq(const View& self, const Input& other, const MutableView& out);

// True where self != other, so also where either is NaN.
TOLERA_API void ne(const View& self, const Input& other, const MutableView& out);

// True where self < other.
TOLERA_API void lt(const View& self, const Input& other, const MutableView& out);

// True where self <= other.
TOLERA_API void le(const View& self, const Input& other, const MutableView& out);

// True where self > other.
TOLERA_API void gt(const View& self, const Input& other, const MutableView& out);

// True where self >= other.
TOLERA_API void ge(const View& self, const Input& other, const MutableView& out);

// True where |x1 - x2| < tolerance in f32, strictly: NaN, infinities and a tolerance of 0 give false.
TOLERA_API void approximate_equal(const View& x1, const Input& x2, const MutableView& y, double tolerance = 1e-05);

// True where self is neither NaN nor infinite.
TOLERA_API void is_finite(const View& self, const MutableView& out);

// True where x is infinite.
TOLERA_API void is_inf(const View& x, const MutableView& out);

// True where self is +Inf.
TOLERA_API void is_pos_inf(const View& self, const MutableView& out);

// True where self is -Inf.
TOLERA_API void is_neg_inf(const View& self, const MutableView& out);

// True where both are nonzero. NaN is nonzero.
TOLERA_API void logical_and(const View& self, const Input& other, const MutableView& out);

// True where either is nonzero. NaN is nonzero.
TOLERA_API void logical_or(const View& self, const Input& other, const MutableView& out);

// True where just one is nonzero. NaN is nonzero.
TOLERA_API void logical_xor(const View& self, const Input& other, const MutableView& out);

// True where self is zero.
TOLERA_API void logical_not(const View& self, const MutableView& out);

// self where the condition is true, and other elsewhere.
TOLERA_API void where(const View& condition, const Input& self, const Input& other, const MutableView& out);

// The square root, correctly rounded. A negative real gives NaN; a complex number its principal root.
TOLERA_API void sqrt(const View& self, const MutableView& out);

// 1 / sqrt(self). A zero gives the infinity of its sign.
TOLERA_API void rsqrt(const View& self, const MutableView& out);

// 1 / self. A zero gives the infinity of its sign.
TOLERA_API void reciprocal(const View& self, const MutableView& out);

// The absolute value. That of the lowest integer wraps to itself.
TOLERA_API void abs(const View& self, const MutableView& out);

// -self. Integers wrap.
TOLERA_API void neg(const View& self, const MutableView& out);

// Replaces NaN, +Inf and -Inf with the given numbers.
TOLERA_API void nan_to_num(const View& self, double nan, double posinf, double neginf, const MutableView& out);

// self + alpha * other. Integers wrap.
TOLERA_API void add(const View& self, const Input& other, const MutableView& out,
                    const std::optional<Scalar>& alpha = {});

// self - alpha * other. Integers wrap.
TOLERA_API void sub(const View& self, const Input& other, const MutableView& out,
                    const std::optional<Scalar>& alpha = {});

// self * other. Integers wrap.
TOLERA_API void mul(const View& self, const Input& other, const MutableView& out);

// self / other. Integers and bool are divided in f32.
TOLERA_API void div(const View& self, const Input& other, const MutableView& out);

// The larger of the two, or NaN if either is NaN.
TOLERA_API void maximum(const View& self, const Input& other, const MutableView& out);

// The smaller of the two, or NaN if either is NaN.
TOLERA_API void minimum(const View& self, const Input& other, const MutableView& out);

// Whether every element along the axes is nonzero.
TOLERA_API void all(const View& self, const MutableView& out, const Dims& dim = {}, bool keepdim = false);

// Whether some element along the axes is nonzero.
TOLERA_API void any(const View& self, const MutableView& out, const Dims& dim = {}, bool keepdim = false);

// The sum along the axes, after converting to dtype. Floats add up in f64 and round once; integers wrap.
TOLERA_API void reduce_sum(const View& self, const MutableView& out, const Dims& dim = {}, bool keepdim = false,
                           std::optional<DType> dtype = {});

// The mean along the axes, after converting to dtype. That of no elements is NaN.
TOLERA_API void mean(const View& self, const MutableView& out, const Dims& dim = {}, bool keepdim = false,
                     std::optional<DType> dtype = {});

// The largest element along the axes. NaN wins.
TOLERA_API void amax(const View& self, const MutableView& out, const Dims& dim = {}, bool keepdim = false);

// The smallest element along the axes. NaN wins.
TOLERA_API void amin(const View& self, const MutableView& out, const Dims& dim = {}, bool keepdim = false);

// The largest of all elements. NaN wins.
TOLERA_API void max(const View& self, const MutableView& out);

// The smallest of all elements. NaN wins.
TOLERA_API void min(const View& self, const MutableView& out);

// The position of the first largest element along dim, or without dim in row-major order. NaN wins.
TOLERA_API void argmax(const View& input, const MutableView& out, std::optional<int64_t> dim = {},
                       bool keepdim = false);

// Converts to dtype. Floats round to nearest even; to an integer they truncate and saturate, and NaN gives 0.
TOLERA_API void cast(const View& self, DType dtype, const MutableView& out);

// Broadcasts src into self, converting as cast does.
TOLERA_API void copy(const MutableView& self, const Input& src);

// A copy of self broadcast to size, in which -1 keeps a dimension.
TOLERA_API void expand(const View& self, const Dims& size, const MutableView& out);

// Sets every element of self to 0.
TOLERA_API void zero(const MutableView& self);

// Sets every element of self to value, converting as cast does.
TOLERA_API void fill(const MutableView& self, const Scalar& value);

// Joins the tensors along dim. They promote to one dtype, and have the same size on every other axis.
TOLERA_API void cat(const std::vector<View>& tensors, const MutableView& out, int64_t dim = 0);

// The slices of input along dim that index lists. An index that is negative or too large is an error.
TOLERA_API void index_select(const View& input, int64_t dim, const View& index, const MutableView& out);

// (input - mean) * rstd * weight + bias, where rstd = 1 / sqrt(variance + eps), over the last axes, whose sizes
// normalized_shape lists. The variance divides by the count. It is computed in f64.
TOLERA_API void layer_norm(const View& input, const Dims& normalized_shape, const MutableView& out,
                           const std::optional<View>& weight = {}, const std::optional<View>& bias = {},
                           double eps = 1e-05, const std::optional<MutableView>& mean = {},
                           const std::optional<MutableView>& rstd = {});

// The matrix product over the last two axes; the others broadcast. A vector counts as a row on the left and as a column
// on the right. f16 and bf16 add up in f32; integers wrap.
TOLERA_API void matmul(const View& input, const View& other, const MutableView& out);

}  // namespace tolera
