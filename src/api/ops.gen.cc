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

void cat(const std::vector<View>& tensors, const MutableView& out, int64_t dim) {
  static const ops::OpDef& op = api::op_named("cat");
  api::run(op, {tensors, dim, out});
}

void index_select(const View& input, int64_t dim, const View& index, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("index_select");
  api::run(op, {input, dim, index, out});
}

void layer_norm(const View& input, const Dims& normalized_shape, const MutableView& out,
                const std::optional<View>& weight, const std::optional<View>& bias, double eps,
                const std::optional<MutableView>& mean, const std::optional<MutableView>& rstd) {
  static const ops::OpDef& op = api::op_named("layer_norm");
  api::run(op, {input, normalized_shape, weight, bias, eps, out, mean, rstd});
}

void matmul(const View& input, const View& other, const MutableView& out) {
  static const ops::OpDef& op = api::op_named("matmul");
  api::run(op, {input, other, out});
}

}  // namespace tolera
