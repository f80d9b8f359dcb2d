// Operators that rescale each row by its own statistics.
#pragma once

#include <cmath>

#include "core/layout.h"
#include "ops/elementwise.h"
#include "ops/lowering.h"

namespace tolera::ops {

struct LayerNormAttributes {
  Ints normalized_shape;
  double eps;
};

inline int normalized_rank(const Call& call) {
  return call.attributes<LayerNormAttributes>().normalized_shape.get().size();
}

inline Dims normalized_shape(const Call& call) {
  const Dims row = call.attributes<LayerNormAttributes>().normalized_shape.get();
  const Dims& shape = call.inputs()[0].shape();
  if (row.empty() || row.size() > shape.size() || !std::equal(row.begin(), row.end(), shape.end() - row.size())) {
    call.fail(ErrorKind::kValue, "normalized_shape {} must list one or more last sizes of input {}", row, shape);
  }
  for (const Call::Input& factor : std::span(call.inputs()).subspan(1)) {
    if (factor.shape() == row) continue;
    call.fail(ErrorKind::kValue, "{} is {}, but normalized_shape is {}", factor.name, factor.shape(), row);
  }
  return shape;
}

// One value for each row, in the dtype that the row was computed in.
inline Layout row_statistic(const Call& call, const Types& types) {
  Dims shape = call.inputs()[0].shape();
  std::fill(shape.end() - normalized_rank(call), shape.end(), 1);
  return {types.result == DType::kF64 ? DType::kF64 : DType::kF32, shape};
}

inline void lower_layer_norm(const Call& call, const Types& types, Lowering& steps) {
  const Layout statistic = row_statistic(call, types);
  const TensorRef mean = tensor_named(call, "mean").reshaped(statistic.shape);
  const TensorRef rstd = tensor_named(call, "rstd").reshaped(statistic.shape);
  if (element_count(call.output()->shape) == 0) {
    for (const TensorRef& of_nothing : {mean, rstd}) steps.copy(TensorRef::constant(NAN), of_nothing);
  }
  // Unlike +0, a bias of -0 changes no value.
  steps.rows({tensor_named(call, "input"), tensor_named(call, "weight", 1), tensor_named(call, "bias", -0.0)},
             {tensor_named(call, "out"), mean, rstd}, normalized_rank(call), statistic.dtype);
}

inline constexpr OpDef kLayerNorm{
    .name = "layer_norm",
    .doc =
        "(input - mean) * rstd * weight + bias, where rstd = 1 / sqrt(variance + eps), over the last axes, whose "
        "sizes normalized_shape lists. The variance divides by the count. It is computed in f64.",
    .loop = Loop::kRows,
    .params = {tensor("input"), ints("normalized_shape"), optional(tensor("weight")), optional(tensor("bias")),
               with_default(number("eps"), 1e-5), output("out", kFloats),
               optional(further_output("mean", row_statistic)), optional(further_output("rstd", row_statistic))},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = normalized_shape,
    .lower = lower_layer_norm,
};

inline constexpr const OpDef* kNormalizationOps[] = {&kLayerNorm};

}  // namespace tolera::ops
