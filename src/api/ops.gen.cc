// Generated from the definitions in src/ops by `make generate`. Do not edit.
#include "tolera/ops.gen.h"

#include "api/run.h"

namespace tolera {

void is_close(const View& self, const Input& other, const MutableView& out, double rtol, double atol, bool equal_nan) {
  static const ops::OpDef& op = api::op_named("is_close");
  api::run(op, {self, other, rtol, atol, equal_nan, out});
}

bool equal(const View& self, const Input& other) {
  static const ops::OpDef& op = api::op_named("equal");
  bool result{};
  api::run(op, {self, other, MutableView(&result, Dims{1})});
  return result;
}

float data_compare(const View& x1, const Input& x2, double atol, double rtol) {
  static const ops::OpDef& op = api::op_named("data_compare");
  float result{};
  api::run(op, {x1, x2, atol, rtol, MutableView(&result, Dims{1})});
  return result;
}

void eq(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("eq");
  api::run(op, {self, other, out});
}

void ne(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("ne");
  api::run(op, {self, other, out});
}

void lt(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("lt");
  api::run(op, {self, other, out});
}

void le(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("le");
  api::run(op, {self, other, out});
}

void gt(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("gt");
  api::run(op, {self, other, out});
}

void ge(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("ge");
  api::run(op, {self, other, out});
}

void approximate_equal(const View& x1, const Input& x2, const MutableView& y, double tolerance) {
  static const ops::OpDef& op = api::op_named("approximate_equal");
  api::run(op, {x1, x2, tolerance, y});
}

void is_finite(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("is_finite");
  api::run(op, {self, out});
}

void is_inf(const View& x, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("is_inf");
  api::run(op, {x, out});
}

void is_pos_inf(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("is_pos_inf");
  api::run(op, {self, out});
}

void is_neg_inf(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("is_neg_inf");
  api::run(op, {self, out});
}

void logical_and(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("logical_and");
  api::run(op, {self, other, out});
}

void logical_or(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("logical_or");
  api::run(op, {self, other, out});
}

void logical_xor(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("logical_xor");
  api::run(op, {self, other, out});
}

void logical_not(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("logical_not");
  api::run(op, {self, out});
}

void where(const View& condition, const Input& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("where");
  api::run(op, {condition, self, other, out});
}

void sqrt(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("sqrt");
  api::run(op, {self, out});
}

void rsqrt(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("rsqrt");
  api::run(op, {self, out});
}

void reciprocal(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("reciprocal");
  api::run(op, {self, out});
}

void abs(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("abs");
  api::run(op, {self, out});
}

void neg(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("neg");
  api::run(op, {self, out});
}

void nan_to_num(const View& self, double nan, double posinf, double neginf, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("nan_to_num");
  api::run(op, {self, nan, posinf, neginf, out});
}

void add(const View& self, const Input& other, const MutableView& out, const std::optional<Scalar>& alpha) {
  static const ops::OpDef& op = api::op_named("add");
  api::run(op, {self, other, alpha, out});
}

void sub(const View& self, const Input& other, const MutableView& out, const std::optional<Scalar>& alpha) {
  static const ops::OpDef& op = api::op_named("sub");
  api::run(op, {self, other, alpha, out});
}

void rsub(const View& input, const Input& other, const MutableView& out, const std::optional<Scalar>& alpha) {
  static const ops::OpDef& op = api::op_named("rsub");
  api::run(op, {input, other, alpha, out});
}

void mul(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("mul");
  api::run(op, {self, other, out});
}

void div(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("div");
  api::run(op, {self, other, out});
}

void maximum(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("maximum");
  api::run(op, {self, other, out});
}

void minimum(const View& self, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("minimum");
  api::run(op, {self, other, out});
}

void floor(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("floor");
  api::run(op, {input, out});
}

void ceil(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("ceil");
  api::run(op, {input, out});
}

void trunc(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("trunc");
  api::run(op, {input, out});
}

void round(const View& input, const MutableView& out, int64_t decimals) {
  static const ops::OpDef& op = api::op_named("round");
  api::run(op, {input, decimals, out});
}

void sign(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("sign");
  api::run(op, {input, out});
}

void signbit(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("signbit");
  api::run(op, {input, out});
}

void floor_divide(const View& input, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("floor_divide");
  api::run(op, {input, other, out});
}

void trunc_divide(const View& input, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("trunc_divide");
  api::run(op, {input, other, out});
}

void divide(const View& input, const Input& other, const MutableView& out, std::string_view rounding_mode) {
  static const ops::OpDef& op = api::op_named("divide");
  api::run(op, {input, other, rounding_mode, out});
}

void fmod(const View& input, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("fmod");
  api::run(op, {input, other, out});
}

void remainder(const View& input, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("remainder");
  api::run(op, {input, other, out});
}

void gcd(const View& input, const View& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("gcd");
  api::run(op, {input, other, out});
}

void exp(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("exp");
  api::run(op, {input, out});
}

void exp2(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("exp2");
  api::run(op, {input, out});
}

void expm1(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("expm1");
  api::run(op, {input, out});
}

void log(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("log");
  api::run(op, {input, out});
}

void log2(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("log2");
  api::run(op, {input, out});
}

void log10(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("log10");
  api::run(op, {input, out});
}

void log1p(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("log1p");
  api::run(op, {input, out});
}

void sin(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("sin");
  api::run(op, {input, out});
}

void cos(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("cos");
  api::run(op, {input, out});
}

void tan(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("tan");
  api::run(op, {input, out});
}

void asin(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("asin");
  api::run(op, {input, out});
}

void acos(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("acos");
  api::run(op, {input, out});
}

void atan(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("atan");
  api::run(op, {input, out});
}

void sinh(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("sinh");
  api::run(op, {input, out});
}

void cosh(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("cosh");
  api::run(op, {input, out});
}

void tanh(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("tanh");
  api::run(op, {input, out});
}

void asinh(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("asinh");
  api::run(op, {input, out});
}

void acosh(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("acosh");
  api::run(op, {input, out});
}

void atanh(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("atanh");
  api::run(op, {input, out});
}

void sinc(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("sinc");
  api::run(op, {input, out});
}

void atan2(const View& input, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("atan2");
  api::run(op, {input, other, out});
}

void logaddexp(const View& input, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("logaddexp");
  api::run(op, {input, other, out});
}

void logaddexp2(const View& input, const Input& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("logaddexp2");
  api::run(op, {input, other, out});
}

void pow(const View& input, const Input& exponent, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("pow");
  api::run(op, {input, exponent, out});
}

void relu(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("relu");
  api::run(op, {input, out});
}

void leaky_relu(const View& input, const MutableView& out, double negative_slope) {
  static const ops::OpDef& op = api::op_named("leaky_relu");
  api::run(op, {input, negative_slope, out});
}

void sigmoid(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("sigmoid");
  api::run(op, {input, out});
}

void silu(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("silu");
  api::run(op, {input, out});
}

void hardsigmoid(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("hardsigmoid");
  api::run(op, {input, out});
}

void hardswish(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("hardswish");
  api::run(op, {input, out});
}

void gelu(const View& input, const MutableView& out, std::string_view approximate) {
  static const ops::OpDef& op = api::op_named("gelu");
  api::run(op, {input, approximate, out});
}

void elu(const View& input, const MutableView& out, double alpha, double scale, double input_scale) {
  static const ops::OpDef& op = api::op_named("elu");
  api::run(op, {input, alpha, scale, input_scale, out});
}

void softplus(const View& input, const MutableView& out, double beta, double threshold) {
  static const ops::OpDef& op = api::op_named("softplus");
  api::run(op, {input, beta, threshold, out});
}

void swiglu(const View& input, const MutableView& out, int64_t dim) {
  static const ops::OpDef& op = api::op_named("swiglu");
  api::run(op, {input, dim, out});
}

void geglu(const View& input, const MutableView& out, int64_t dim, std::string_view approximate, bool activate_left,
           const std::optional<MutableView>& gate) {
  static const ops::OpDef& op = api::op_named("geglu");
  api::run(op, {input, dim, approximate, activate_left, out, gate});
}

void threshold(const View& input, const Scalar& threshold, const Scalar& value, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("threshold");
  api::run(op, {input, threshold, value, out});
}

void heaviside(const View& input, const Input& values, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("heaviside");
  api::run(op, {input, values, out});
}

void clamp(const View& input, const MutableView& out, const std::optional<Input>& min,
           const std::optional<Input>& max) {
  static const ops::OpDef& op = api::op_named("clamp");
  api::run(op, {input, min, max, out});
}

void clamp_min(const View& input, const Input& min, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("clamp_min");
  api::run(op, {input, min, out});
}

void clamp_max(const View& input, const Input& max, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("clamp_max");
  api::run(op, {input, max, out});
}

void all(const View& self, const MutableView& out, const Dims& dim, bool keepdim) {
  static const ops::OpDef& op = api::op_named("all");
  api::run(op, {self, dim, keepdim, out});
}

void any(const View& self, const MutableView& out, const Dims& dim, bool keepdim) {
  static const ops::OpDef& op = api::op_named("any");
  api::run(op, {self, dim, keepdim, out});
}

void reduce_sum(const View& self, const MutableView& out, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("reduce_sum");
  api::run(op, {self, dim, keepdim, dtype, out});
}

void prod(const View& input, const MutableView& out, std::optional<int64_t> dim, bool keepdim,
          std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("prod");
  api::run(op, {input, dim, keepdim, dtype, out});
}

void mean(const View& self, const MutableView& out, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("mean");
  api::run(op, {self, dim, keepdim, dtype, out});
}

void amax(const View& self, const MutableView& out, const Dims& dim, bool keepdim) {
  static const ops::OpDef& op = api::op_named("amax");
  api::run(op, {self, dim, keepdim, out});
}

void amin(const View& self, const MutableView& out, const Dims& dim, bool keepdim) {
  static const ops::OpDef& op = api::op_named("amin");
  api::run(op, {self, dim, keepdim, out});
}

void max(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("max");
  api::run(op, {self, out});
}

void min(const View& self, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("min");
  api::run(op, {self, out});
}

void argmax(const View& input, const MutableView& out, std::optional<int64_t> dim, bool keepdim) {
  static const ops::OpDef& op = api::op_named("argmax");
  api::run(op, {input, dim, keepdim, out});
}

void nansum(const View& input, const MutableView& out, const Dims& dim, bool keepdim, std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("nansum");
  api::run(op, {input, dim, keepdim, dtype, out});
}

void norm(const View& input, const MutableView& out, const std::optional<Scalar>& p, const Dims& dim, bool keepdim) {
  static const ops::OpDef& op = api::op_named("norm");
  api::run(op, {input, p, dim, keepdim, out});
}

void cumsum(const View& input, int64_t dim, const MutableView& out, std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("cumsum");
  api::run(op, {input, dim, dtype, out});
}

void cumprod(const View& input, int64_t dim, const MutableView& out, std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("cumprod");
  api::run(op, {input, dim, dtype, out});
}

void sort(const View& input, const MutableView& values, const MutableView& indices, int64_t dim, bool descending,
          bool stable) {
  static const ops::OpDef& op = api::op_named("sort");
  api::run(op, {input, dim, descending, stable, values, indices});
}

void argsort(const View& input, const MutableView& out, int64_t dim, bool descending, bool stable) {
  static const ops::OpDef& op = api::op_named("argsort");
  api::run(op, {input, dim, descending, stable, out});
}

void cast(const View& self, DType dtype, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("cast");
  api::run(op, {self, dtype, out});
}

void copy(const MutableView& self, const Input& src) {
  static const ops::OpDef& op = api::op_named("copy");
  api::run(op, {self, src});
}

void expand(const View& self, const Dims& size, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("expand");
  api::run(op, {self, size, out});
}

void zero(const MutableView& self) {
  static const ops::OpDef& op = api::op_named("zero");
  api::run(op, {self});
}

void fill(const MutableView& self, const Scalar& value) {
  static const ops::OpDef& op = api::op_named("fill");
  api::run(op, {self, value});
}

void real(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("real");
  api::run(op, {input, out});
}

void ones(const Dims& size, const MutableView& out, std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("ones");
  api::run(op, {size, dtype, out});
}

void eye(int64_t n, const MutableView& out, std::optional<int64_t> m, std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("eye");
  api::run(op, {n, m, dtype, out});
}

void arange(const Scalar& start, const MutableView& out, const std::optional<Scalar>& end,
            const std::optional<Scalar>& step, std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("arange");
  api::run(op, {start, end, step, dtype, out});
}

void linspace(const Scalar& start, const Scalar& end, int64_t steps, const MutableView& out,
              std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("linspace");
  api::run(op, {start, end, steps, dtype, out});
}

void uniform(const MutableView& self, double low, double high, int64_t seed, int64_t offset) {
  static const ops::OpDef& op = api::op_named("uniform");
  api::run(op, {self, low, high, seed, offset});
}

void normal(const MutableView& self, double mean, double std, int64_t seed, int64_t offset) {
  static const ops::OpDef& op = api::op_named("normal");
  api::run(op, {self, mean, std, seed, offset});
}

void bernoulli(const View& input, const MutableView& out, int64_t seed, int64_t offset) {
  static const ops::OpDef& op = api::op_named("bernoulli");
  api::run(op, {input, seed, offset, out});
}

void cat(const std::vector<View>& tensors, const MutableView& out, int64_t dim) {
  static const ops::OpDef& op = api::op_named("cat");
  api::run(op, {tensors, dim, out});
}

void index_select(const View& input, int64_t dim, const View& index, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("index_select");
  api::run(op, {input, dim, index, out});
}

void index_copy(const View& input, int64_t dim, const View& index, const View& source, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("index_copy");
  api::run(op, {input, dim, index, source, out});
}

void index_copy_(const MutableView& self, int64_t dim, const View& index, const View& source) {
  static const ops::OpDef& op = api::op_named("index_copy_");
  api::run(op, {self, dim, index, source});
}

void index_fill(const View& input, int64_t dim, const View& index, const Scalar& value, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("index_fill");
  api::run(op, {input, dim, index, value, out});
}

void slice(const View& input, const MutableView& out, int64_t dim, std::optional<int64_t> start,
           std::optional<int64_t> end, int64_t step) {
  static const ops::OpDef& op = api::op_named("slice");
  api::run(op, {input, dim, start, end, step, out});
}

void permute(const View& input, const Dims& dims, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("permute");
  api::run(op, {input, dims, out});
}

void flatten(const View& input, const MutableView& out, int64_t start_dim, int64_t end_dim) {
  static const ops::OpDef& op = api::op_named("flatten");
  api::run(op, {input, start_dim, end_dim, out});
}

void repeat(const View& input, const Dims& repeats, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("repeat");
  api::run(op, {input, repeats, out});
}

void repeat_interleave(const View& input, int64_t repeats, const MutableView& out, std::optional<int64_t> dim,
                       std::optional<int64_t> output_size) {
  static const ops::OpDef& op = api::op_named("repeat_interleave");
  api::run(op, {input, repeats, dim, output_size, out});
}

void roll(const View& input, const Dims& shifts, const MutableView& out, const Dims& dims) {
  static const ops::OpDef& op = api::op_named("roll");
  api::run(op, {input, shifts, dims, out});
}

void tril(const View& input, const MutableView& out, int64_t diagonal) {
  static const ops::OpDef& op = api::op_named("tril");
  api::run(op, {input, diagonal, out});
}

void triu(const View& input, const MutableView& out, int64_t diagonal) {
  static const ops::OpDef& op = api::op_named("triu");
  api::run(op, {input, diagonal, out});
}

void pad(const View& input, const Dims& pad, const MutableView& out, std::string_view mode,
         const std::optional<Scalar>& value) {
  static const ops::OpDef& op = api::op_named("pad");
  api::run(op, {input, pad, mode, value, out});
}

void constant_pad_nd(const View& input, const Dims& pad, const MutableView& out, const std::optional<Scalar>& value) {
  static const ops::OpDef& op = api::op_named("constant_pad_nd");
  api::run(op, {input, pad, value, out});
}

void reflection_pad1d(const View& input, const Dims& padding, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("reflection_pad1d");
  api::run(op, {input, padding, out});
}

void layer_norm(const View& input, const Dims& normalized_shape, const MutableView& out,
                const std::optional<View>& weight, const std::optional<View>& bias, double eps,
                const std::optional<MutableView>& mean, const std::optional<MutableView>& rstd) {
  static const ops::OpDef& op = api::op_named("layer_norm");
  api::run(op, {input, normalized_shape, weight, bias, eps, out, mean, rstd});
}

void group_norm(const View& input, int64_t num_groups, const MutableView& out, const std::optional<View>& weight,
                const std::optional<View>& bias, double eps, const std::optional<MutableView>& mean,
                const std::optional<MutableView>& rstd) {
  static const ops::OpDef& op = api::op_named("group_norm");
  api::run(op, {input, num_groups, weight, bias, eps, out, mean, rstd});
}

void rms_norm(const View& input, const Dims& normalized_shape, const MutableView& out,
              const std::optional<View>& weight, std::optional<double> eps, const std::optional<MutableView>& rstd) {
  static const ops::OpDef& op = api::op_named("rms_norm");
  api::run(op, {input, normalized_shape, weight, eps, out, rstd});
}

void add_rms_norm(const View& input, const View& other, const View& weight, const MutableView& out,
                  const MutableView& sum, double eps, const std::optional<MutableView>& rstd) {
  static const ops::OpDef& op = api::op_named("add_rms_norm");
  api::run(op, {input, other, weight, eps, out, rstd, sum});
}

void softmax(const View& input, int64_t dim, const MutableView& out, std::optional<DType> dtype) {
  static const ops::OpDef& op = api::op_named("softmax");
  api::run(op, {input, dim, dtype, out});
}

void softmax_cross_entropy(const View& logits, const View& labels, const MutableView& loss,
                           const MutableView& gradient) {
  static const ops::OpDef& op = api::op_named("softmax_cross_entropy");
  api::run(op, {logits, labels, loss, gradient});
}

void matmul(const View& input, const View& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("matmul");
  api::run(op, {input, other, out});
}

void mm(const View& input, const View& mat2, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("mm");
  api::run(op, {input, mat2, out});
}

void bmm(const View& input, const View& mat2, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("bmm");
  api::run(op, {input, mat2, out});
}

void mv(const View& input, const View& vec, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("mv");
  api::run(op, {input, vec, out});
}

void dot(const View& input, const View& tensor, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("dot");
  api::run(op, {input, tensor, out});
}

void einsum(std::string_view equation, const std::vector<View>& operands, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("einsum");
  api::run(op, {equation, operands, out});
}

void weight_quant_matmul(const View& input, const View& weight, const View& scale, const MutableView& out,
                         const std::optional<View>& offset, int64_t group_size) {
  static const ops::OpDef& op = api::op_named("weight_quant_matmul");
  api::run(op, {input, weight, scale, offset, group_size, out});
}

void rotary_embedding(const View& input, const View& cos, const View& sin, const MutableView& out,
                      std::string_view mode) {
  static const ops::OpDef& op = api::op_named("rotary_embedding");
  api::run(op, {input, cos, sin, mode, out});
}

void scaled_dot_product_attention(const View& query, const View& key, const View& value, const MutableView& out,
                                  const std::optional<View>& attn_mask, double dropout_p, bool is_causal,
                                  std::optional<double> scale, bool enable_gqa) {
  static const ops::OpDef& op = api::op_named("scaled_dot_product_attention");
  api::run(op, {query, key, value, attn_mask, dropout_p, is_causal, scale, enable_gqa, out});
}

void convolution(const View& input, const View& weight, const MutableView& out, const std::optional<View>& bias,
                 const Dims& stride, const Dims& padding, const Dims& dilation, bool transposed,
                 const Dims& output_padding, int64_t groups) {
  static const ops::OpDef& op = api::op_named("convolution");
  api::run(op, {input, weight, bias, stride, padding, dilation, transposed, output_padding, groups, out});
}

void unfold(const View& input, const Dims& kernel_size, const MutableView& out, const Dims& dilation,
            const Dims& padding, const Dims& stride) {
  static const ops::OpDef& op = api::op_named("unfold");
  api::run(op, {input, kernel_size, dilation, padding, stride, out});
}

void max_pool2d(const View& input, const Dims& kernel_size, const MutableView& out, const Dims& stride,
                const Dims& padding, const Dims& dilation, bool ceil_mode) {
  static const ops::OpDef& op = api::op_named("max_pool2d");
  api::run(op, {input, kernel_size, stride, padding, dilation, ceil_mode, out});
}

void avg_pool2d(const View& input, const Dims& kernel_size, const MutableView& out, const Dims& stride,
                const Dims& padding, bool ceil_mode, bool count_include_pad, std::optional<int64_t> divisor_override) {
  static const ops::OpDef& op = api::op_named("avg_pool2d");
  api::run(op, {input, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override, out});
}

void upsample_nearest2d(const View& input, const Dims& output_size, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("upsample_nearest2d");
  api::run(op, {input, output_size, out});
}

void inverse(const View& input, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("inverse");
  api::run(op, {input, out});
}

void slogdet(const View& input, const MutableView& sign, const MutableView& logabsdet) {
  static const ops::OpDef& op = api::op_named("slogdet");
  api::run(op, {input, sign, logabsdet});
}

void qr(const View& input, const MutableView& q, const MutableView& r, std::string_view mode) {
  static const ops::OpDef& op = api::op_named("qr");
  api::run(op, {input, mode, q, r});
}

void triangular_solve(const View& input, const View& A, const MutableView& solution,
                      const MutableView& cloned_coefficient, bool upper, bool transpose, bool unitriangular) {
  static const ops::OpDef& op = api::op_named("triangular_solve");
  api::run(op, {input, A, upper, transpose, unitriangular, solution, cloned_coefficient});
}

void cross(const View& input, const View& other, const MutableView& out, int64_t dim) {
  static const ops::OpDef& op = api::op_named("cross");
  api::run(op, {input, other, dim, out});
}

}  // namespace tolera
