// Linear algebra on batches of matrices, in f64. The matrices of one problem are copied side by side into a row, on
// which the kernel works in place; cpu/operators/matrix_kernels.cc lists what each row holds.
#pragma once

#include <vector>

#include "core/layout.h"
#include "ops/arithmetic.h"
#include "ops/lowering.h"

namespace tolera::ops {

class Problems {
 public:
  // `parts` are the shapes of what a row holds.
  Problems(const Call& call, const Dims& batch, std::initializer_list<Dims> parts, Lowering& steps)
      : call_(call), steps_(steps) {
    int64_t length = 0;
    for (const Dims& part : parts) length = checked_sum(call, length, checked_count(call, part));
    rows_ = steps.temporary(DType::kF64, joined_dims(batch, {length}));
    int64_t start = 0;
    for (const Dims& part : parts) {
      parts_.push_back(rows_.slice(batch.size(), start, element_count(part)).split(batch.size(), part));
      start += element_count(part);
    }
  }

  const TensorRef& operator[](int part) const { return parts_[part]; }

  // The kernel gets the sizes as its attributes.
  void solve(int64_t first, int64_t second = 0, int64_t third = 0) const {
    const Attributes sizes{static_cast<double>(first), static_cast<double>(second), static_cast<double>(third)};
    steps_.rows({call_.op(), sizes}, {rows_}, {rows_}, 1, DType::kF64);
  }

 private:
  const Call& call_;
  Lowering& steps_;
  TensorRef rows_;
  std::vector<TensorRef> parts_;
};

inline Dims batch_of(const Dims& matrices) { return front_dims(matrices, matrices.size() - 2); }

inline Dims square_shape(const Call& call, std::string_view name) {
  require_rank(call, name, 2);
  const Dims& shape = call.shape_of(name);
  call.require(shape.back() == shape[shape.size() - 2], "{} is {}, whose matrices are not square", name, shape);
  return shape;
}

inline void lower_inverse(const Call& call, const Types& /*types*/, Lowering& steps) {
  const TensorRef x = tensor_named(call, "input");
  const Problems problems(call, batch_of(x.shape), {back_dims(x.shape, 2)}, steps);
  steps.copy(x, problems[0]);
  problems.solve(x.shape.back());
  steps.copy(problems[0], tensor_named(call, "out"));
}

inline constexpr OpDef kInverse{
    .name = "inverse",
    .doc = "The inverse of each square matrix, computed in f64. One that slogdet calls singular is an error.",
    .loop = Loop::kRows,
    .params = {tensor("input"), output("out", kFloats)},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = +[](const Call& call) { return square_shape(call, "input"); },
    .lower = lower_inverse,
};

inline void lower_slogdet(const Call& call, const Types& /*types*/, Lowering& steps) {
  const TensorRef x = tensor_named(call, "input");
  const Problems problems(call, batch_of(x.shape), {back_dims(x.shape, 2), Dims(), Dims()}, steps);
  steps.copy(x, problems[0]);
  problems.solve(x.shape.back());
  steps.copy(problems[1], tensor_named(call, "sign"));
  steps.copy(problems[2], tensor_named(call, "logabsdet").reshaped(problems[2].shape));
}

inline constexpr OpDef kSlogdet{
    .name = "slogdet",
    .doc =
        "The sign of each determinant and the logarithm of its size, computed in f64. A matrix is singular, and gives "
        "0 and -Inf, if a pivot is no larger than the rounding error that made it.",
    .loop = Loop::kRows,
    .params = {tensor("input"), output("sign", kFloats), further_output("logabsdet", like_the_result, kFloats)},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = +[](const Call& call) { return batch_of(square_shape(call, "input")); },
    .lower = lower_slogdet,
};

enum class QrMode : int64_t { kReduced, kComplete, kOnlyR };
inline constexpr std::string_view kQrModes[] = {"reduced", "complete", "r"};

struct QrShapes {
  Dims batch;
  Dims q;
  Dims r;

  explicit QrShapes(const Call& call) {
    require_rank(call, "input", 2);
    const Dims matrix = back_dims(first_shape(call), 2);
    const auto mode = call.attributes<QrMode>();
    const int64_t inner = mode == QrMode::kComplete ? matrix[0] : std::min(matrix[0], matrix[1]);
    batch = batch_of(first_shape(call));
    q = {matrix[0], mode == QrMode::kOnlyR ? 0 : inner};
    r = {inner, matrix[1]};
  }
};

inline Dims q_shape(const Call& call) {
  const QrShapes shapes(call);
  return call.attributes<QrMode>() == QrMode::kOnlyR ? Dims{0} : joined_dims(shapes.batch, shapes.q);
}

inline Layout r_layout(const Call& call, const Types& types) {
  const QrShapes shapes(call);
  return {types.result, joined_dims(shapes.batch, shapes.r)};
}

inline void lower_qr(const Call& call, const Types& /*types*/, Lowering& steps) {
  const QrShapes shapes(call);
  const TensorRef x = tensor_named(call, "input");
  const Problems problems(call, shapes.batch, {back_dims(x.shape, 2), shapes.q}, steps);
  steps.copy(x, problems[0]);
  problems.solve(shapes.q[0], shapes.r[1], shapes.q[1]);
  if (!problems[1].is_empty()) steps.copy(problems[1], tensor_named(call, "q"));
  const TensorRef r = problems[0].slice(shapes.batch.size(), 0, shapes.r[0]);
  steps.copy(r, tensor_named(call, "r").reshaped(r.shape));
}

inline constexpr OpDef kQr{
    .name = "qr",
    .doc =
        "Factors [m, n] into q with orthonormal columns and an upper triangular r, by Householder reflections with "
        "LAPACK's signs, in f64. With k = min(m, n), \"reduced\" gives [m, k] and [k, n], \"complete\" [m, m] and [m, "
        "n], and \"r\" [0] and [k, n].",
    .loop = Loop::kRows,
    .params = {tensor("input"), with_default(choice("mode", kQrModes), 0), output("q", kFloats),
               further_output("r", r_layout, kFloats)},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = q_shape,
    .lower = lower_qr,
};

inline Dims solution_shape(const Call& call) {
  require_rank(call, "input", 2);
  const Dims& b = call.shape_of("input");
  const Dims a = square_shape(call, "A");
  const std::optional<Dims> batch = broadcast_pair(batch_of(a), batch_of(b));
  call.require(batch && a.back() == b[b.size() - 2], "A {} and the right-hand side {} do not fit together", a, b);
  return joined_dims(*batch, back_dims(b, 2));
}

inline Layout coefficients_layout(const Call& call, const Types& types) {
  return {types.result, joined_dims(batch_of(solution_shape(call)), back_dims(call.shape_of("A"), 2))};
}

inline void lower_triangular_solve(const Call& call, const Types& types, Lowering& steps) {
  const auto [upper, transpose, unitriangular] = call.attributes<std::array<Flag, 3>>();
  TensorRef a = tensor_named(call, "A");
  TensorRef b = tensor_named(call, "input");
  TensorRef x = tensor_named(call, "solution");
  steps.copy(a, tensor_named(call, "cloned_coefficient").reshaped(coefficients_layout(call, types).shape));
  if (transpose) a = a.transposed();
  // With its rows and columns in reverse, an upper triangle is a lower one.
  if (static_cast<bool>(upper) != static_cast<bool>(transpose)) {
    a = a.flipped(a.shape.size() - 1);
    for (TensorRef* matrices : {&a, &b, &x}) *matrices = matrices->flipped(matrices->shape.size() - 2);
  }
  const Problems problems(call, batch_of(x.shape), {back_dims(a.shape, 2), back_dims(x.shape, 2)}, steps);
  steps.copy(a, problems[0]);
  steps.copy(b, problems[1]);
  problems.solve(a.shape.back(), x.shape.back(), unitriangular ? 1 : 0);
  steps.copy(problems[1], x);
}

inline constexpr OpDef kTriangularSolve{
    .name = "triangular_solve",
    .doc =
        "Solves A X = input, or with transpose A^T X = input, in f64. Only the upper or the lower triangle of A "
        "counts, and with unitriangular its diagonal is ones. cloned_coefficient is a copy of A. A zero on the "
        "diagonal gives Inf or NaN.",
    .loop = Loop::kRows,
    .params = {tensor("input"), tensor("A"), with_default(flag("upper"), 1), flag("transpose"), flag("unitriangular"),
               output("solution", kFloats), further_output("cloned_coefficient", coefficients_layout, kFloats)},
    .dtypes = kFloats,
    .types = promoted,
    .shape = solution_shape,
    .lower = lower_triangular_solve,
};

inline Dims crossed_shape(const Call& call) {
  Dims shape = broadcast_shape(call);
  const int from_back = shape.size() - checked_axis(call, call.attributes<int64_t>(), "the result", shape);
  for (const Call::Input& input : call.inputs()) {
    const Dims& own = input.shape();
    const bool fits = from_back > 0 && own.size() >= from_back && own[own.size() - from_back] == 3;
    call.require(fits, "{} {} must have length 3 along dim {}", input.name, own, call.attributes<int64_t>());
  }
  return shape;
}

inline void lower_cross(const Call& call, const Types& types, Lowering& steps) {
  const TensorRef out = tensor_named(call, "out");
  const int axis = checked_axis(call, call.attributes<int64_t>(), "out", out.shape);
  const auto component = [&](const TensorRef& vectors, int i) {
    return vectors.broadcast_to(out.shape).slice(axis, i % 3, 1);
  };
  const TensorRef a = tensor_named(call, "input");
  const TensorRef b = tensor_named(call, "other");
  // Products of narrower floats are exact in f64, so that nothing is lost where they cancel.
  const DType compute = kFloats.contains(types.result) ? DType::kF64 : types.result;
  const TensorRef forward = steps.temporary(compute, out.shape);
  const TensorRef backward = steps.temporary(compute, out.shape);
  for (int i = 0; i < 3; ++i) {
    steps.map({kMul}, {component(a, i + 1), component(b, i + 2)}, component(forward, i), compute);
    steps.map({kMul}, {component(a, i + 2), component(b, i + 1)}, component(backward, i), compute);
  }
  steps.apply(kSub, {forward, backward, {}, out});
}

inline constexpr OpDef kCross{
    .name = "cross",
    .doc = "The cross product along dim, which has length 3. The other axes broadcast. Integers wrap.",
    .params = {tensor("input"), tensor("other"), with_default(integer("dim"), -1), output("out", kNumbers - kBool)},
    .dtypes = kNumbers - kBool,
    .types = promoted,
    .shape = crossed_shape,
    .lower = lower_cross,
};

inline constexpr const OpDef* kLinearAlgebraOps[] = {&kInverse, &kSlogdet, &kQr, &kTriangularSolve, &kCross};

}  // namespace tolera::ops
