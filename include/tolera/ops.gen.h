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

// other - alpha * input. Integers wrap.
TOLERA_API void rsub(const View& input, const Input& other, const MutableView& out,
                     const std::optional<Scalar>& alpha = {});

// self * other. Integers wrap.
TOLERA_API void mul(const View& self, const Input& other, const MutableView& out);

// self / other. Integers and bool are divided in f32.
TOLERA_API void div(const View& self, const Input& other, const MutableView& out);

// The larger of the two, or NaN if either is NaN.
TOLERA_API void maximum(const View& self, const Input& other, const MutableView& out);

// The smaller of the two, or NaN if either is NaN.
TOLERA_API void minimum(const View& self, const Input& other, const MutableView& out);

// Rounds toward -Inf.
TOLERA_API void floor(const View& input, const MutableView& out);

// Rounds toward +Inf.
TOLERA_API void ceil(const View& input, const MutableView& out);

// Rounds toward 0.
TOLERA_API void trunc(const View& input, const MutableView& out);

// Scales by 10 to the power decimals, rounds to the nearest whole number with ties to even, and scales back. A float
// that the scaling would overflow stays as it is. Integers are rounded exactly, and wrap.
TOLERA_API void round(const View& input, const MutableView& out, int64_t decimals = 0);

// -1, 0 or 1. NaN stays NaN as in NumPy, where PyTorch gives 0.
TOLERA_API void sign(const View& input, const MutableView& out);

// True where the sign bit is set, as it is in -0.
TOLERA_API void signbit(const View& input, const MutableView& out);

// input / other, rounded toward -Inf. An integer divided by 0 gives 0, as in NumPy.
TOLERA_API void floor_divide(const View& input, const Input& other, const MutableView& out);

// input / other, rounded toward 0. An integer divided by 0 gives 0.
TOLERA_API void trunc_divide(const View& input, const Input& other, const MutableView& out);

// div, trunc_divide or floor_divide, as rounding_mode says.
TOLERA_API void divide(const View& input, const Input& other, const MutableView& out,
                       std::string_view rounding_mode = "none");

// The remainder with the sign of input. That of an integer by 0 is 0.
TOLERA_API void fmod(const View& input, const Input& other, const MutableView& out);

// The remainder with the sign of other. That of an integer by 0 is 0.
TOLERA_API void remainder(const View& input, const Input& other, const MutableView& out);

// The greatest common divisor, which is never negative unless it wraps. gcd(0, n) is abs(n).
TOLERA_API void gcd(const View& input, const View& other, const MutableView& out);

// e to the power input.
TOLERA_API void exp(const View& input, const MutableView& out);

// 2 to the power input.
TOLERA_API void exp2(const View& input, const MutableView& out);

// exp(input) - 1, accurate near 0.
TOLERA_API void expm1(const View& input, const MutableView& out);

// The natural logarithm. 0 gives -Inf, and a negative number NaN.
TOLERA_API void log(const View& input, const MutableView& out);

// The logarithm to base 2.
TOLERA_API void log2(const View& input, const MutableView& out);

// The logarithm to base 10.
TOLERA_API void log10(const View& input, const MutableView& out);

// log(1 + input), accurate near 0.
TOLERA_API void log1p(const View& input, const MutableView& out);

// The sine of an angle in radians, of any size.
TOLERA_API void sin(const View& input, const MutableView& out);

// The cosine of an angle in radians, of any size.
TOLERA_API void cos(const View& input, const MutableView& out);

// The tangent of an angle in radians, of any size.
TOLERA_API void tan(const View& input, const MutableView& out);

// The inverse sine; NaN outside [-1, 1].
TOLERA_API void asin(const View& input, const MutableView& out);

// The inverse cosine; NaN outside [-1, 1].
TOLERA_API void acos(const View& input, const MutableView& out);

// The inverse tangent.
TOLERA_API void atan(const View& input, const MutableView& out);

// The hyperbolic sine.
TOLERA_API void sinh(const View& input, const MutableView& out);

// The hyperbolic cosine.
TOLERA_API void cosh(const View& input, const MutableView& out);

// The hyperbolic tangent.
TOLERA_API void tanh(const View& input, const MutableView& out);

// The inverse hyperbolic sine.
TOLERA_API void asinh(const View& input, const MutableView& out);

// The inverse hyperbolic cosine; NaN below 1.
TOLERA_API void acosh(const View& input, const MutableView& out);

// The inverse hyperbolic tangent; infinite at 1 and -1, and NaN beyond.
TOLERA_API void atanh(const View& input, const MutableView& out);

// sin(pi * input) / (pi * input), and 1 at 0.
TOLERA_API void sinc(const View& input, const MutableView& out);

// The angle of the point (other, input), from -pi to pi.
TOLERA_API void atan2(const View& input, const Input& other, const MutableView& out);

// log(exp(input) + exp(other)), without overflow.
TOLERA_API void logaddexp(const View& input, const Input& other, const MutableView& out);

// log2(exp2(input) + exp2(other)), without overflow.
TOLERA_API void logaddexp2(const View& input, const Input& other, const MutableView& out);

// input to the power exponent. Integers wrap, and to a negative power give 0 unless input is 1 or -1. With a floating
// out they are computed as floats, and with an out in f64 everything is computed in f64.
TOLERA_API void pow(const View& input, const Input& exponent, const MutableView& out);

// The larger of input and 0. NaN stays NaN.
TOLERA_API void relu(const View& input, const MutableView& out);

// input where it is over 0, and elsewhere input * negative_slope.
TOLERA_API void leaky_relu(const View& input, const MutableView& out, double negative_slope = 0.01);

// 1 / (1 + exp(-input)).
TOLERA_API void sigmoid(const View& input, const MutableView& out);

// input * sigmoid(input). -Inf gives the limit, -0.
TOLERA_API void silu(const View& input, const MutableView& out);

// (input + 3) / 6, limited to [0, 1].
TOLERA_API void hardsigmoid(const View& input, const MutableView& out);

// input * hardsigmoid(input). -Inf gives the limit, -0.
TOLERA_API void hardswish(const View& input, const MutableView& out);

// x * (1 + erf(x / sqrt(2))) / 2, or with approximate "tanh", x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) / 2.
// -Inf gives the limit, -0.
TOLERA_API void gelu(const View& input, const MutableView& out, std::string_view approximate = "none");

// scale * input where input is over 0, and elsewhere alpha * scale * (exp(input_scale * input) - 1).
TOLERA_API void elu(const View& input, const MutableView& out, double alpha = 1, double scale = 1,
                    double input_scale = 1);

// log(1 + exp(beta * input)) / beta, but input itself where beta * input is over threshold.
TOLERA_API void softplus(const View& input, const MutableView& out, double beta = 1, double threshold = 20);

// Halves input along dim, and gives silu of the first half times the second.
TOLERA_API void swiglu(const View& input, const MutableView& out, int64_t dim = -1);

// Halves input along dim, and gives gelu of one half times the other. gate gets the gelu, which is of the first half
// with activate_left. approximate is numbered as in gelu; llama.cpp means the reverse, and which a chip takes is
// unknown.
TOLERA_API void geglu(const View& input, const MutableView& out, int64_t dim = -1,
                      std::string_view approximate = "none", bool activate_left = true,
                      const std::optional<MutableView>& gate = {});

// input where it is over threshold, and value elsewhere. Unlike in PyTorch, NaN gives value too.
TOLERA_API void threshold(const View& input, const Scalar& threshold, const Scalar& value, const MutableView& out);

// 0 where input is negative, 1 where it is positive, and values, in the dtype of input, where it is 0. NaN stays NaN as
// in NumPy, where PyTorch gives 0.
TOLERA_API void heaviside(const View& input, const Input& values, const MutableView& out);

// minimum(maximum(input, min), max). One bound may be left out. An integer scalar must fit the dtype.
TOLERA_API void clamp(const View& input, const MutableView& out, const std::optional<Input>& min = {},
                      const std::optional<Input>& max = {});

// maximum(input, min). An integer scalar must fit the dtype.
TOLERA_API void clamp_min(const View& input, const Input& min, const MutableView& out);

// minimum(input, max). An integer scalar must fit the dtype.
TOLERA_API void clamp_max(const View& input, const Input& max, const MutableView& out);

// Whether every element along the axes is nonzero.
TOLERA_API void all(const View& self, const MutableView& out, const Dims& dim = {}, bool keepdim = false);

// Whether some element along the axes is nonzero.
TOLERA_API void any(const View& self, const MutableView& out, const Dims& dim = {}, bool keepdim = false);

// The sum along the axes, after converting to dtype. Floats add up in f64 and round once; integers wrap.
TOLERA_API void reduce_sum(const View& self, const MutableView& out, const Dims& dim = {}, bool keepdim = false,
                           std::optional<DType> dtype = {});

// The product along dim, or of all elements, after converting to dtype. Floats multiply in f64 and round once; integers
// wrap.
TOLERA_API void prod(const View& input, const MutableView& out, std::optional<int64_t> dim = {}, bool keepdim = false,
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

// reduce_sum, with NaN counted as 0.
TOLERA_API void nansum(const View& input, const MutableView& out, const Dims& dim = {}, bool keepdim = false,
                       std::optional<DType> dtype = {});

// sum(abs(input)^p)^(1 / p) along the axes, computed in f64. An infinite p gives the largest or the smallest size, and
// 0 counts what is not zero.
TOLERA_API void norm(const View& input, const MutableView& out, const std::optional<Scalar>& p = {},
                     const Dims& dim = {}, bool keepdim = false);

// The running sum along dim, after converting to dtype. Floats add up in f64; integers wrap.
TOLERA_API void cumsum(const View& input, int64_t dim, const MutableView& out, std::optional<DType> dtype = {});

// The running product along dim, after converting to dtype. Floats multiply in f64; integers wrap.
TOLERA_API void cumprod(const View& input, int64_t dim, const MutableView& out, std::optional<DType> dtype = {});

// Sorts along dim; indices gets where each value came from. Equal values always keep their order. NaN counts as the
// largest.
TOLERA_API void sort(const View& input, const MutableView& values, const MutableView& indices, int64_t dim = -1,
                     bool descending = false, bool stable = false);

// The indices that sort gives.
TOLERA_API void argsort(const View& input, const MutableView& out, int64_t dim = -1, bool descending = false,
                        bool stable = false);

// Converts to dtype. Floats round to nearest even, and to f8e4m3fn they saturate at 448. To an integer they truncate
// and saturate, and NaN gives 0.
TOLERA_API void cast(const View& self, DType dtype, const MutableView& out);

// Broadcasts src into self, converting as cast does.
TOLERA_API void copy(const MutableView& self, const Input& src);

// A copy of self broadcast to size, in which -1 keeps a dimension.
TOLERA_API void expand(const View& self, const Dims& size, const MutableView& out);

// Sets every element of self to 0.
TOLERA_API void zero(const MutableView& self);

// Sets every element of self to value, converting as cast does.
TOLERA_API void fill(const MutableView& self, const Scalar& value);

// A copy of the real part.
TOLERA_API void real(const View& input, const MutableView& out);

// A tensor of ones; by default in f32.
TOLERA_API void ones(const Dims& size, const MutableView& out, std::optional<DType> dtype = {});

// n rows and m columns, or else n, with ones on the diagonal and zeros elsewhere; by default in f32.
TOLERA_API void eye(int64_t n, const MutableView& out, std::optional<int64_t> m = {}, std::optional<DType> dtype = {});

// start + i * step, for as long as that is short of end. Without end, it counts from 0 to start. It is computed in i64
// for integers and otherwise in f64; the default dtypes are i64 and f32. out may have any shape with as many elements.
TOLERA_API void arange(const Scalar& start, const MutableView& out, const std::optional<Scalar>& end = {},
                       const std::optional<Scalar>& step = {}, std::optional<DType> dtype = {});

// steps evenly spaced values from start to end, both included; one step gives start. They are computed in f64 and cast,
// by default to f32.
TOLERA_API void linspace(const Scalar& start, const Scalar& end, int64_t steps, const MutableView& out,
                         std::optional<DType> dtype = {});

// Fills self with uniform values in [low, high). Rounding never gives high.
TOLERA_API void uniform(const MutableView& self, double low = 0, double high = 1, int64_t seed = 0, int64_t offset = 0);

// Fills self with normal values of that mean and standard deviation.
TOLERA_API void normal(const MutableView& self, double mean = 0, double std = 1, int64_t seed = 0, int64_t offset = 0);

// 1 with the probability that input gives, and otherwise 0. NaN counts as 0. out may have any dtype.
TOLERA_API void bernoulli(const View& input, const MutableView& out, int64_t seed = 0, int64_t offset = 0);

// Joins the tensors along dim. They promote to one dtype, and have the same size on every other axis.
TOLERA_API void cat(const std::vector<View>& tensors, const MutableView& out, int64_t dim = 0);

// The slices of input along dim that index lists. An index that is negative or too large is an error.
TOLERA_API void index_select(const View& input, int64_t dim, const View& index, const MutableView& out);

// index_copy_ on a copy of input.
TOLERA_API void index_copy(const View& input, int64_t dim, const View& index, const View& source,
                           const MutableView& out);

// Slice i of source along dim overwrites slice index[i] of self; the last of several stays. The cost follows source
// alone. An index that is negative or too large is an error.
TOLERA_API void index_copy_(const MutableView& self, int64_t dim, const View& index, const View& source);

// A copy of input, with value in the slices along dim that index lists. A negative index counts from the end, and one
// out of range is an error.
TOLERA_API void index_fill(const View& input, int64_t dim, const View& index, const Scalar& value,
                           const MutableView& out);

// A copy of [start:end:step] along dim, as Python reads that. step is at least 1.
TOLERA_API void slice(const View& input, const MutableView& out, int64_t dim = 0, std::optional<int64_t> start = {},
                      std::optional<int64_t> end = {}, int64_t step = 1);

// A copy whose axis i is axis dims[i] of input.
TOLERA_API void permute(const View& input, const Dims& dims, const MutableView& out);

// A copy in which the axes from start_dim to end_dim are one, in row-major order.
TOLERA_API void flatten(const View& input, const MutableView& out, int64_t start_dim = 0, int64_t end_dim = -1);

// The whole tensor, repeats[i] times along axis i: a b becomes a b a b.
TOLERA_API void repeat(const View& input, const Dims& repeats, const MutableView& out);

// Each element repeats times in turn along dim, or else of the flattened tensor: a b becomes a a b b. output_size must
// be the resulting length.
TOLERA_API void repeat_interleave(const View& input, int64_t repeats, const MutableView& out,
                                  std::optional<int64_t> dim = {}, std::optional<int64_t> output_size = {});

// The element at i moves to (i + shift) mod n on each of dims, or else in row-major order.
TOLERA_API void roll(const View& input, const Dims& shifts, const MutableView& out, const Dims& dims = {});

// In the last two axes, keeps the elements with column - row <= diagonal, and has zeros elsewhere.
TOLERA_API void tril(const View& input, const MutableView& out, int64_t diagonal = 0);

// In the last two axes, keeps the elements with column - row >= diagonal, and has zeros elsewhere.
TOLERA_API void triu(const View& input, const MutableView& out, int64_t diagonal = 0);

// constant_pad_nd, or with mode "reflect", reflection_pad1d on each of up to three axes.
TOLERA_API void pad(const View& input, const Dims& pad, const MutableView& out, std::string_view mode = "constant",
                    const std::optional<Scalar>& value = {});

// Surrounds input with value. pad has (before, after) pairs, starting from the last axis. A negative amount cuts.
TOLERA_API void constant_pad_nd(const View& input, const Dims& pad, const MutableView& out,
                                const std::optional<Scalar>& value = {});

// Extends the last axis by (left, right), mirroring about its end elements without repeating them.
TOLERA_API void reflection_pad1d(const View& input, const Dims& padding, const MutableView& out);

// (input - mean) * rstd * weight + bias, where rstd = 1 / sqrt(variance + eps), over the last axes, whose sizes
// normalized_shape lists. The variance divides by the count. The statistics are computed in f64.
TOLERA_API void layer_norm(const View& input, const Dims& normalized_shape, const MutableView& out,
                           const std::optional<View>& weight = {}, const std::optional<View>& bias = {},
                           double eps = 1e-05, const std::optional<MutableView>& mean = {},
                           const std::optional<MutableView>& rstd = {});

// layer_norm over each of num_groups groups of neighbouring channels of input [n, c, ...]. weight and bias are [c];
// mean and rstd are [n, num_groups].
TOLERA_API void group_norm(const View& input, int64_t num_groups, const MutableView& out,
                           const std::optional<View>& weight = {}, const std::optional<View>& bias = {},
                           double eps = 1e-05, const std::optional<MutableView>& mean = {},
                           const std::optional<MutableView>& rstd = {});

// input * rstd * weight, where rstd = 1 / sqrt(mean(input^2) + eps), over the last axes, whose sizes normalized_shape
// lists. It is computed in f64. The default eps is the epsilon of f32, or for f64 of that.
TOLERA_API void rms_norm(const View& input, const Dims& normalized_shape, const MutableView& out,
                         const std::optional<View>& weight = {}, std::optional<double> eps = {},
                         const std::optional<MutableView>& rstd = {});

// sum = input + other, and then rms_norm of sum over the last axes that weight covers.
TOLERA_API void add_rms_norm(const View& input, const View& other, const View& weight, const MutableView& out,
                             const MutableView& sum, double eps = 1e-06, const std::optional<MutableView>& rstd = {});

// exp(input - its maximum), divided by its sum along dim, after converting to dtype. A row that is all -Inf, or that
// holds NaN or +Inf, gives NaN.
TOLERA_API void softmax(const View& input, int64_t dim, const MutableView& out, std::optional<DType> dtype = {});

// loss is -sum(labels * log(softmax(logits))) along the last axis, where a label of 0 adds nothing. gradient is
// softmax(logits) - labels. It is computed in f64.
TOLERA_API void softmax_cross_entropy(const View& logits, const View& labels, const MutableView& loss,
                                      const MutableView& gradient);

// The matrix product over the last two axes; the others broadcast. A vector counts as a row on the left and as a column
// on the right. f16 and bf16 add up in f32; integers wrap.
TOLERA_API void matmul(const View& input, const View& other, const MutableView& out);

// matmul of [m, k] and [k, n].
TOLERA_API void mm(const View& input, const View& mat2, const MutableView& out);

// matmul of [batch, m, k] and [batch, k, n]. Either batch may be 1.
TOLERA_API void bmm(const View& input, const View& mat2, const MutableView& out);

// matmul of [m, k] and [k].
TOLERA_API void mv(const View& input, const View& vec, const MutableView& out);

// matmul of two vectors, or the product of two tensors of rank 0.
TOLERA_API void dot(const View& input, const View& tensor, const MutableView& out);

// Einstein summation, with "...", repeated labels, broadcasting and an implicit result as in NumPy. The operands are
// multiplied from left to right.
TOLERA_API void einsum(std::string_view equation, const std::vector<View>& operands, const MutableView& out);

// input [m, k] times (weight + offset) * scale, added up in f32. weight is i8 [k, n], or u8 [k / 2, n] with two signed
// weights of 4 bits in each byte, the earlier one in the low half. scale and offset have a row for each group_size rows
// of weights; 0 makes one group. Weights that are contiguous along k, in groups of a multiple of 32 and with no offset,
// are read in place.
TOLERA_API void weight_quant_matmul(const View& input, const View& weight, const View& scale, const MutableView& out,
                                    const std::optional<View>& offset = {}, int64_t group_size = 0);

// input * cos + turned(input) * sin along the last axis, where a pair (a, b) turns into (-b, a). Mode "half" pairs the
// two halves, and "interleave" pairs neighbours. A chip has two more modes, whose formulas are unknown.
TOLERA_API void rotary_embedding(const View& input, const View& cos, const View& sin, const MutableView& out,
                                 std::string_view mode = "half");

// softmax(scale * query * key^T + attn_mask) * value, for [..., heads, tokens, features], with the scores in f32 or
// wider. A bool mask is true where a key counts. A query with no key left gives zeros. The default scale is 1 /
// sqrt(features). With enable_gqa, neighbouring heads of query share one of key and value. dropout_p must be 0.
TOLERA_API void scaled_dot_product_attention(const View& query, const View& key, const View& value,
                                             const MutableView& out, const std::optional<View>& attn_mask = {},
                                             double dropout_p = 0, bool is_causal = false,
                                             std::optional<double> scale = {}, bool enable_gqa = false);

// The cross-correlation of input [n, c, ...] with weight [out channels, c / groups, ...] over one to three axes, plus
// bias. If transposed, weight is [c, out channels / groups, ...]. A list has an entry for each axis, or one for all.
// The workspace holds the unfolded input.
TOLERA_API void convolution(const View& input, const View& weight, const MutableView& out,
                            const std::optional<View>& bias = {}, const Dims& stride = {}, const Dims& padding = {},
                            const Dims& dilation = {}, bool transposed = false, const Dims& output_padding = {},
                            int64_t groups = 1);

// The windows of input [n, c, h, w] as the columns of [n, c * kh * kw, windows], with zeros for the padding. n may be
// left out. A list is (height, width), or one number for both.
TOLERA_API void unfold(const View& input, const Dims& kernel_size, const MutableView& out, const Dims& dilation = {},
                       const Dims& padding = {}, const Dims& stride = {});

// The largest element of each window over the last two axes. NaN wins. A list is (height, width), or one number for
// both. The default stride is kernel_size.
TOLERA_API void max_pool2d(const View& input, const Dims& kernel_size, const MutableView& out, const Dims& stride = {},
                           const Dims& padding = {}, const Dims& dilation = {}, bool ceil_mode = false);

// The mean of each window over the last two axes, computed in f64. A list is (height, width), or one number for both.
// The default stride is kernel_size. A divisor_override of 0 is none.
TOLERA_API void avg_pool2d(const View& input, const Dims& kernel_size, const MutableView& out, const Dims& stride = {},
                           const Dims& padding = {}, bool ceil_mode = false, bool count_include_pad = true,
                           std::optional<int64_t> divisor_override = {});

// Resizes the last two axes to output_size. Position p reads position floor(p * old size / new size), computed exactly.
TOLERA_API void upsample_nearest2d(const View& input, const Dims& output_size, const MutableView& out);

// The inverse of each square matrix, computed in f64. One that slogdet calls singular is an error.
TOLERA_API void inverse(const View& input, const MutableView& out);

// The sign of each determinant and the logarithm of its size, computed in f64. A matrix is singular, and gives 0 and
// -Inf, if a pivot is no larger than the rounding error that made it.
TOLERA_API void slogdet(const View& input, const MutableView& sign, const MutableView& logabsdet);

// Factors [m, n] into q with orthonormal columns and an upper triangular r, by Householder reflections with LAPACK's
// signs, in f64. With k = min(m, n), "reduced" gives [m, k] and [k, n], "complete" [m, m] and [m, n], and "r" [0] and
// [k, n].
TOLERA_API void qr(const View& input, const MutableView& q, const MutableView& r, std::string_view mode = "reduced");

// Solves A X = input, or with transpose A^T X = input, in f64. Only the upper or the lower triangle of A counts, and
// with unitriangular its diagonal is ones. cloned_coefficient is a copy of A. A zero on the diagonal gives Inf or NaN.
TOLERA_API void triangular_solve(const View& input, const View& A, const MutableView& solution,
                                 const MutableView& cloned_coefficient, bool upper = true, bool transpose = false,
                                 bool unitriangular = false);

// The cross product along dim, which has length 3. The other axes broadcast. Integers wrap.
TOLERA_API void cross(const View& input, const View& other, const MutableView& out, int64_t dim = -1);

}  // namespace tolera
