// The product with quantised weights.
#pragma once

#include "ops/arithmetic.h"
#include "ops/half_bytes.h"
#include "ops/products.h"

namespace tolera::ops {

// How many weights an element of `weight` holds.
inline int64_t weights_per_byte(const Call& call) { return call.find("weight")->dtype == DType::kU8 ? 2 : 1; }

// [groups, n]
inline Dims scales_shape(const Call& call) {
  const int64_t depth = call.shape_of("input")[1];
  const auto group_size = call.attributes<int64_t>();
  call.require(group_size >= 0, "group_size is {}; it must be at least 0", group_size);
  return {group_size == 0 ? 1 : ceil_div(depth, group_size), call.shape_of("weight")[1]};
}

inline Dims quantized_product_shape(const Call& call) {
  require_rank(call, "input", 2, 2);
  require_rank(call, "weight", 2, 2);
  const Dims& x = call.shape_of("input");
  const Dims& weight = call.shape_of("weight");
  const int64_t depth = checked_product(call, weight[0], weights_per_byte(call));
  call.require(x[1] == depth, "input is {}, but weight {} has {} weights in each column", x, weight, depth);
  const Dims scales = scales_shape(call);
  for (const char* name : {"scale", "offset"}) {
    const Call::Input* const given = call.find(name);
    if (given == nullptr) continue;
    const bool fits = given->shape() == scales || (scales[0] == 1 && broadcast_pair(given->shape(), scales) == scales);
    call.require(fits, "{} is {}, but the groups need {}", name, given->shape(), scales);
  }
  return {x[0], weight[1]};
}

// All the weights as floats, for what the kernels cannot read in place.
inline TensorRef dequantized(const Call& call, Lowering& steps) {
  TensorRef weights = tensor_named(call, "weight");
  if (weights.dtype == DType::kU8) weights = unpacked_halves(weights, steps);
  const Dims scales = scales_shape(call);
  const int64_t depth = weights.shape[0];
  const int64_t group_size = scales[0] == 1 ? depth : call.attributes<int64_t>();
  // A last group that is short is filled up with zeros.
  const TensorRef values = steps.temporary(DType::kF32, {scales[0], group_size, scales[1]});
  const TensorRef rows = values.viewed_as({scales[0] * group_size, scales[1]});
  steps.copy(weights, rows.slice(0, 0, depth));
  steps.copy(TensorRef::constant(false), rows.slice(0, depth, rows.shape[0] - depth));
  const auto by_group = [&](std::string_view name) {
    return tensor_named(call, name).broadcast_to(scales).with_new_axis(1);
  };
  if (call.find("offset") != nullptr) steps.apply(kAdd, {values, by_group("offset"), {}, values});
  steps.apply(kMul, {values, by_group("scale"), values});
  return rows.slice(0, 0, depth);
}

inline void lower_quantized_product(const Call& call, const Types& /*types*/, Lowering& steps) {
  const TensorRef x = tensor_named(call, "input");
  const TensorRef weights = tensor_named(call, "weight");
  const TensorRef out = tensor_named(call, "out");
  if (x.is_empty()) return steps.copy(TensorRef::constant(false), out);
  const Dims scales = scales_shape(call);
  const int64_t group_size = scales[0] == 1 ? x.shape[1] : call.attributes<int64_t>();
  const bool has_whole_blocks = group_size % kScaledBlock == 0 && x.shape[1] % group_size == 0;
  if (has_whole_blocks && weights.strides[0] == 1 && call.find("offset") == nullptr) {
    return steps.scaled_product(x, weights, tensor_named(call, "scale").broadcast_to(scales), out);
  }
  steps.apply(kMatmul, {x, dequantized(call, steps), out});
}

inline constexpr DTypeSet kNarrowFloats = kFloats - DType::kF64;

inline constexpr OpDef kWeightQuantMatmul{
    .name = "weight_quant_matmul",
    .doc =
        "input [m, k] times (weight + offset) * scale, added up in f32. weight is i8 [k, n], or u8 [k / 2, n] with two "
        "signed weights of 4 bits in each byte, the earlier one in the low half. scale and offset have a row for each "
        "group_size rows of weights; 0 makes one group. Weights that are contiguous along k, in groups of a multiple "
        "of 32 and with no offset, are read in place.",
    .loop = Loop::kScaledProduct,
    .params = {tensor("input"), tensor("weight", {DType::kI8, DType::kU8}), tensor("scale"), optional(tensor("offset")),
               with_default(integer("group_size"), 0), output("out", kFloats)},
    .dtypes = kNarrowFloats,
    .types = first_dtype,
    .shape = quantized_product_shape,
    .lower = lower_quantized_product,
};

inline constexpr const OpDef* kQuantizedOps[] = {&kWeightQuantMatmul};

}  // namespace tolera::ops
