// Products of matrices.
#pragma once

#include "core/layout.h"
#include "ops/elementwise.h"
#include "ops/lowering.h"

namespace tolera::ops {

inline Dims product_shape(const Call& call) {
  const Dims& a = call.inputs()[0].shape();
  const Dims& b = call.inputs()[1].shape();
  const auto refuse = [&](std::string_view why) {
    call.fail(ErrorKind::kValue, "input {} and {} {} cannot be multiplied: {}", a, call.inputs()[1].name, b, why);
  };
  if (a.empty() || b.empty()) refuse("each needs rank 1 or more");
  if (a.back() != b[std::max(b.size() - 2, 0)]) refuse("their inner sizes differ");
  const auto batch_of = [](const Dims& shape) { return front_dims(shape, std::max(shape.size() - 2, 0)); };
  std::optional<Dims> shape = broadcast_pair(batch_of(a), batch_of(b));
  if (!shape) refuse("their leading axes do not broadcast");
  if (a.size() > 1) shape->push_back(a[a.size() - 2]);
  if (b.size() > 1) shape->push_back(b.back());
  return *shape;
}

inline void lower_matmul(const Call& call, const Types& types, Lowering& steps) {
  TensorRef a = tensor_named(call, "input");
  TensorRef b = TensorRef::of(call.inputs()[1]);
  TensorRef out = tensor_named(call, "out");
  if (a.shape.empty()) {
    a = a.with_new_axis(0);
    b = b.with_new_axis(0);
  }
  if (b.shape.size() == 1) {
    b = b.with_new_axis(1);
    out = out.with_new_axis(out.shape.size());
  }
  if (a.shape.size() == 1) {
    a = a.with_new_axis(0);
    out = out.with_new_axis(out.shape.size() - 1);
  }
  steps.product(a, b, out, types.result);
}

inline constexpr OpDef kMatmul{
    .name = "matmul",
    .doc =
        "The matrix product over the last two axes; the others broadcast. A vector counts as a row on the left and "
        "as a column on the right. f16 and bf16 add up in f32; integers wrap.",
    .loop = Loop::kProduct,
    .params = {tensor("input"), tensor("other"), output("out", kNumbers - kBool)},
    .dtypes = kNumbers - kBool,
    .types = promoted,
    .shape = product_shape,
    .lower = lower_matmul,
};

template <int kLeftRank, int kRightRank>
Dims product_of_ranks(const Call& call) {
  require_rank(call, "input", kLeftRank, kLeftRank);
  require_rank(call, call.op().params[1].name, kRightRank, kRightRank);
  return product_shape(call);
}

// matmul, for some ranks only.
constexpr OpDef narrower_product(std::string_view name, std::string_view doc, std::string_view right, ShapeRule shape) {
  OpDef op = kMatmul;
  op.name = name;
  op.doc = doc;
  op.params[1].name = right;
  op.shape = shape;
  op.kernels_of = kMatmul.name;
  return op;
}

inline Dims dot_shape(const Call& call) {
  const bool are_numbers = call.inputs()[0].shape().empty() && call.inputs()[1].shape().empty();
  return are_numbers ? Dims() : product_of_ranks<1, 1>(call);
}

inline constexpr OpDef kMm = narrower_product("mm", "matmul of [m, k] and [k, n].", "mat2", product_of_ranks<2, 2>);
inline constexpr OpDef kBmm = narrower_product(
    "bmm", "matmul of [batch, m, k] and [batch, k, n]. Either batch may be 1.", "mat2", product_of_ranks<3, 3>);
inline constexpr OpDef kMv = narrower_product("mv", "matmul of [m, k] and [k].", "vec", product_of_ranks<2, 1>);
inline constexpr OpDef kDot =
    narrower_product("dot", "matmul of two vectors, or the product of two tensors of rank 0.", "tensor", dot_shape);

inline constexpr const OpDef* kProductOps[] = {&kMatmul, &kMm, &kBmm, &kMv, &kDot};

}  // namespace tolera::ops
