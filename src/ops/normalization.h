// Operators that rescale each row by its own statistics.
#pragma once

#include <cmath>

#include "core/layout.h"
#include "ops/arithmetic.h"
#include "ops/lowering.h"
#include "ops/scans.h"

namespace tolera::ops {

// The first attribute lists the sizes of the axes that make a row.
inline int normalized_rank(const Call& call) { return call.attributes<Ints>().get().size(); }

inline void require_factors(const Call& call, std::string_view what, const Dims& shape) {
  for (const char* name : {"weight", "bias"}) {
    const Call::Input* const factor = call.find(name);
    if (factor == nullptr) continue;
    call.require(factor->shape() == shape, "{} is {}, but {} is {}", factor->name, factor->shape(), what, shape);
  }
}

inline void require_last_sizes(const Call& call, std::string_view name, const Dims& row) {
  const Dims& shape = call.inputs()[0].shape();
  const bool fits = !row.empty() && row.size() <= shape.size() && back_dims(shape, row.size()) == row;
  call.require(fits, "{} {} must list one or more last sizes of input {}", name, row, shape);
}

inline Dims normalized_shape(const Call& call) {
  const Dims row = call.attributes<Ints>().get();
  require_last_sizes(call, "normalized_shape", row);
  require_factors(call, "normalized_shape", row);
  return first_shape(call);
}

// One value for each row.
inline Dims statistic_shape(Dims shape, int row_rank) {
  std::fill(shape.end() - row_rank, shape.end(), 1);
  return shape;
}

inline Layout row_statistic(const Call& call, const Types& types) {
  return {at_least_f32(types.result), statistic_shape(first_shape(call), normalized_rank(call))};
}

// It gives NaN for rows without elements.
inline TensorRef statistic_named(const Call& call, std::string_view name, const TensorRef& out, int row_rank,
                                 Lowering& steps) {
  TensorRef statistic = tensor_named(call, name).reshaped(statistic_shape(out.shape, row_rank));
  if (out.is_empty()) steps.copy(TensorRef::constant(NAN), statistic);
  return statistic;
}

// Unlike +0, a bias of -0 changes no value.
inline constexpr double kNoBias = -0.0;

inline void lower_layer_norm(const Call& call, const Types& types, Lowering& steps) {
  const TensorRef out = tensor_named(call, "out");
  const int rank = normalized_rank(call);
  steps.rows(Math::of(call),
             {tensor_named(call, "input"), tensor_named(call, "weight", 1), tensor_named(call, "bias", kNoBias)},
             {out, statistic_named(call, "mean", out, rank, steps), statistic_named(call, "rstd", out, rank, steps)},
             rank, at_least_f32(types.result));
}

inline constexpr OpDef kLayerNorm{
    .name = "layer_norm",
    .doc =
        "(input - mean) * rstd * weight + bias, where rstd = 1 / sqrt(variance + eps), over the last axes, whose "
        "sizes normalized_shape lists. The variance divides by the count. The statistics are computed in f64.",
    .loop = Loop::kRows,
    .params = {tensor("input"), ints("normalized_shape"), optional(tensor("weight")), optional(tensor("bias")),
               with_default(number("eps"), 1e-5), output("out", kFloats),
               optional(further_output("mean", row_statistic)), optional(further_output("rstd", row_statistic))},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = normalized_shape,
    .lower = lower_layer_norm,
};

inline Dims grouped_shape(const Call& call) {
  require_rank(call, "input", 2);
  const auto groups = call.attributes<int64_t>();
  const int64_t channels = call.shape_of("input")[1];
  call.require(groups > 0 && channels % groups == 0, "{} channels do not fall into {} groups", channels, groups);
  require_factors(call, "the number of channels", {channels});
  return first_shape(call);
}

inline Layout group_statistic(const Call& call, const Types& types) {
  return {at_least_f32(types.result), {call.shape_of("input")[0], call.attributes<int64_t>()}};
}

inline void lower_group_norm(const Call& call, const Types& types, Lowering& steps) {
  const auto groups = call.attributes<int64_t>();
  const int rank = call.output()->shape.size() - 1;
  const Dims channels{groups, call.output()->shape[1] / groups};
  const auto factor = [&](std::string_view name, double otherwise) {
    const TensorRef tensor = tensor_named(call, name, otherwise);
    return tensor.shape.empty() ? tensor : tensor.split(0, joined_dims(channels, Dims::filled(rank - 1, 1)));
  };
  const TensorRef out = tensor_named(call, "out").split(1, channels);
  steps.rows(Math::of(call),
             {tensor_named(call, "input").split(1, channels), factor("weight", 1), factor("bias", kNoBias)},
             {out, statistic_named(call, "mean", out, rank, steps), statistic_named(call, "rstd", out, rank, steps)},
             rank, at_least_f32(types.result));
}

inline constexpr OpDef kGroupNorm{
    .name = "group_norm",
    .doc =
        "layer_norm over each of num_groups groups of neighbouring channels of input [n, c, ...]. weight and bias are "
        "[c]; mean and rstd are [n, num_groups].",
    .loop = Loop::kRows,
    .params = {tensor("input"), integer("num_groups"), optional(tensor("weight")), optional(tensor("bias")),
               with_default(number("eps"), 1e-5), output("out", kFloats),
               optional(further_output("mean", group_statistic)), optional(further_output("rstd", group_statistic))},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = grouped_shape,
    .kernels_of = "layer_norm",
    .lower = lower_group_norm,
};

inline void lower_rms_norm(const Call& call, const Types& types, Lowering& steps) {
  struct RmsAttributes {
    Ints normalized_shape;
    MaybeNumber eps;
  };
  const DType compute = at_least_f32(types.result);
  const double eps =
      call.attributes<RmsAttributes>().eps.get().value_or(std::ldexp(1.0, -float_format(compute).mantissa_bits));
  const TensorRef out = tensor_named(call, "out");
  const int rank = normalized_rank(call);
  steps.rows({call.op(), {eps}}, {tensor_named(call, "input"), tensor_named(call, "weight", 1)},
             {out, statistic_named(call, "rstd", out, rank, steps)}, rank, compute);
}

inline constexpr OpDef kRmsNorm{
    .name = "rms_norm",
    .doc =
        "input * rstd * weight, where rstd = 1 / sqrt(mean(input^2) + eps), over the last axes, whose sizes "
        "normalized_shape lists. It is computed in f64. The default eps is the epsilon of f32, or for f64 of that.",
    .loop = Loop::kRows,
    .params = {tensor("input"), ints("normalized_shape"), optional(tensor("weight")), optional(number("eps")),
               output("out", kFloats), optional(further_output("rstd", row_statistic))},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = normalized_shape,
    .lower = lower_rms_norm,
};

inline Dims added_rows_shape(const Call& call) {
  const Dims& other = call.shape_of("other");
  call.require(other == first_shape(call), "input {} and other {} must have the same shape", first_shape(call), other);
  require_last_sizes(call, "weight", call.shape_of("weight"));
  return other;
}

inline void lower_add_rms_norm(const Call& call, const Types& /*types*/, Lowering& steps) {
  const TensorRef sum = tensor_named(call, "sum").reshaped(first_shape(call));
  const TensorRef weight = tensor_named(call, "weight");
  steps.apply(kAdd, {tensor_named(call, "input"), tensor_named(call, "other"), {}, sum});
  steps.apply(kRmsNorm, {sum, weight.shape, weight, Scalar(call.attributes<double>()), tensor_named(call, "out"),
                         tensor_named(call, "rstd")});
}

inline Layout like_the_input(const Call& call, const Types& types) { return {types.result, first_shape(call)}; }

inline Layout added_statistic(const Call& call, const Types& types) {
  return {at_least_f32(types.result), statistic_shape(first_shape(call), call.shape_of("weight").size())};
}

inline constexpr OpDef kAddRmsNorm{
    .name = "add_rms_norm",
    .doc = "sum = input + other, and then rms_norm of sum over the last axes that weight covers.",
    .loop = Loop::kRows,
    .params = {tensor("input"), tensor("other"), tensor("weight"), with_default(number("eps"), 1e-6),
               output("out", kFloats), optional(further_output("rstd", added_statistic)),
               further_output("sum", like_the_result, kFloats)},
    .dtypes = kFloats,
    .types = promoted,
    .shape = added_rows_shape,
    .lower = lower_add_rms_norm,
};

inline constexpr OpDef kSoftmax{
    .name = "softmax",
    .doc =
        "exp(input - its maximum), divided by its sum along dim, after converting to dtype. A row that is all -Inf, or "
        "that holds NaN or +Inf, gives NaN.",
    .loop = Loop::kRows,
    .params = {tensor("input"), integer("dim"), optional(dtype_choice("dtype")), output("out", kFloats)},
    .dtypes = kFloats,
    .types =
        [](const Call& call) {
          return Types{.result =
                           checked_choice(call, call.attributes<AxisAndDType>().dtype.get(), call.inputs()[0].dtype)};
        },
    .shape = shape_with_axis,
    .lower = lower_along_axis,
};

inline Dims loss_shape(const Call& call) {
  require_rank(call, "logits", 1);
  const Dims shape = same_shape(call);
  call.require(shape.back() > 0, "logits {} has no classes", shape);
  return front_dims(shape, shape.size() - 1);
}

inline void lower_cross_entropy(const Call& call, const Types& /*types*/, Lowering& steps) {
  const TensorRef logits = tensor_named(call, "logits");
  const TensorRef loss = tensor_named(call, "loss").reshaped(statistic_shape(logits.shape, 1));
  const TensorRef gradient = tensor_named(call, "gradient").reshaped(logits.shape);
  steps.rows({call.op()}, {logits, tensor_named(call, "labels")}, {gradient, loss}, 1, DType::kF64);
}

inline constexpr OpDef kSoftmaxCrossEntropy{
    .name = "softmax_cross_entropy",
    .doc =
        "loss is -sum(labels * log(softmax(logits))) along the last axis, where a label of 0 adds nothing. gradient is "
        "softmax(logits) - labels. It is computed in f64.",
    .loop = Loop::kRows,
    .params = {tensor("logits"), tensor("labels"), output("loss", kFloats),
               further_output("gradient", like_the_input, kFloats)},
    .dtypes = kFloats,
    .types = promoted,
    .shape = loss_shape,
    .lower = lower_cross_entropy,
};

inline constexpr const OpDef* kNormalizationOps[] = {&kLayerNorm,  &kGroupNorm, &kRmsNorm,
                                                     &kAddRmsNorm, &kSoftmax,   &kSoftmaxCrossEntropy};

}  // namespace tolera::ops
