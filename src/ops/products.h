// Products of matrices.
#pragma once

#include "ops/elementwise.h"
#include "ops/lowering.h"

namespace tolera::ops {

inline Dims product_shape(const Call& call) {
  const Dims& a = call.inputs()[0].shape();
  const Dims& b = call.inputs()[1].shape();
  const auto refuse = [&](std::string_view why) {
    call.fail(ErrorKind::kValue, "input {} and other {} cannot be multiplied: {}", a, b, why);
  };
  if (a.empty() || b.empty()) refuse("each needs rank 1 or more");
  if (a.back() != b[std::max(b.size() - 2, 0)]) refuse("their inner sizes differ");
  const auto batch_of = [](const Dims& shape) { return Dims(std::span(shape.data(), std::max(shape.size() - 2, 0))); };
  std::optional<Dims> shape = broadcast_pair(batch_of(a), batch_of(b));
  if (!shape) refuse("their leading axes do not broadcast");
  if (a.size() > 1) shape->push_back(a[a.size() - 2]);
  if (b.size() > 1) shape->push_back(b.back());
  return *shape;
}

inline void lower_matmul(const Call& call, const Types& types, Lowering& steps) {
  TensorRef a = tensor_named(call, "input");
  TensorRef b = tensor_named(call, "other");
  TensorRef out = tensor_named(call, "out");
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

inline constexpr const OpDef* kProductOps[] = {&kMatmul};

}  // namespace tolera::ops
