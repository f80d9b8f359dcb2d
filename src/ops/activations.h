// The element-wise functions of neural networks, their gated forms, and bounds.
#pragma once

#include "ops/arithmetic.h"
#include "ops/lowering.h"

namespace tolera::ops {

inline constexpr OpDef kRelu = closed_function("relu", "The larger of input and 0. NaN stays NaN.", kReals - kBool);
inline constexpr OpDef kSigmoid = real_function("sigmoid", "1 / (1 + exp(-input)).");
inline constexpr OpDef kSilu = real_function("silu", "input * sigmoid(input). -Inf gives the limit, -0.");
inline constexpr OpDef kHardsigmoid = real_function("hardsigmoid", "(input + 3) / 6, limited to [0, 1].");
inline constexpr OpDef kHardswish = real_function("hardswish", "input * hardsigmoid(input). -Inf gives the limit, -0.");

inline constexpr OpDef kLeakyRelu =
    real_function("leaky_relu", "input where it is over 0, and elsewhere input * negative_slope.",
                  {input("input"), with_default(number("negative_slope"), 0.01), output("out", kFloats)});

inline constexpr OpDef kElu = real_function(
    "elu", "scale * input where input is over 0, and elsewhere alpha * scale * (exp(input_scale * input) - 1).",
    {input("input"), with_default(number("alpha"), 1), with_default(number("scale"), 1),
     with_default(number("input_scale"), 1), output("out", kFloats)});

inline constexpr OpDef kSoftplus = real_function(
    "softplus", "log(1 + exp(beta * input)) / beta, but input itself where beta * input is over threshold.",
    {input("input"), with_default(number("beta"), 1), with_default(number("threshold"), 20), output("out", kFloats)});

inline constexpr std::string_view kApproximations[] = {"none", "tanh"};
inline constexpr Param kApproximate = with_default(choice("approximate", kApproximations), 0);

inline constexpr OpDef kGeluByErf{.name = "gelu"};
inline constexpr OpDef kGeluByTanh{.name = "gelu", .kernels_of = "gelu_by_tanh"};
inline Math gelu_math(int64_t approximate) { return {approximate == 0 ? kGeluByErf : kGeluByTanh}; }

inline constexpr OpDef kGelu{
    .name = "gelu",
    .doc =
        "x * (1 + erf(x / sqrt(2))) / 2, or with approximate \"tanh\", x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * "
        "x^3))) / 2. -Inf gives the limit, -0.",
    .params = {input("input"), kApproximate, output("out", kFloats)},
    .dtypes = kReals,
    .types = to_floating,
    .shape = same_shape,
    .lower =
        [](const Call& call, const Types& types, Lowering& steps) {
          steps.map(gelu_math(call.attributes<int64_t>()), {tensor_named(call, "input")}, tensor_named(call, "out"),
                    types.result);
        },
};

inline Dims halved_shape(const Call& call) {
  require_rank(call, "input", 1);
  const int axis = chosen_axis(call);
  Dims shape = first_shape(call);
  call.require(shape[axis] % 2 == 0, "input {} cannot be halved along axis {}", shape, axis);
  shape[axis] /= 2;
  return shape;
}

inline TensorRef half_of_input(const Call& call, bool is_second) {
  const int axis = chosen_axis(call);
  const int64_t length = call.output()->shape[axis];
  return tensor_named(call, "input").slice(axis, is_second ? length : 0, length);
}

inline constexpr OpDef kSwiglu{
    .name = "swiglu",
    .doc = "Halves input along dim, and gives silu of the first half times the second.",
    .params = {tensor("input"), with_default(integer("dim"), -1), output("out", kFloats)},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = halved_shape,
    .lower =
        [](const Call& call, const Types& types, Lowering& steps) {
          steps.map({call.op()}, {half_of_input(call, false), half_of_input(call, true)}, tensor_named(call, "out"),
                    types.result);
        },
};

inline void lower_geglu(const Call& call, const Types& types, Lowering& steps) {
  struct GegluAttributes {
    int64_t dim;
    int64_t approximate;
    Flag activate_left;
  };
  const auto attributes = call.attributes<GegluAttributes>();
  const TensorRef out = tensor_named(call, "out");
  const TensorRef gate = steps.temporary(at_least_f32(types.result), out.shape);
  steps.map(gelu_math(attributes.approximate), {half_of_input(call, !attributes.activate_left)}, gate, gate.dtype);
  steps.copy(gate, tensor_named(call, "gate").reshaped(out.shape));
  steps.map({kMul}, {gate, half_of_input(call, attributes.activate_left)}, out, gate.dtype);
}

inline constexpr OpDef kGeglu{
    .name = "geglu",
    .doc =
        "Halves input along dim, and gives gelu of one half times the other. gate gets the gelu, which is of the first "
        "half with activate_left. approximate is numbered as in gelu; llama.cpp means the reverse, and which a chip "
        "takes is unknown.",
    .params = {tensor("input"), with_default(integer("dim"), -1), kApproximate, with_default(flag("activate_left"), 1),
               output("out", kFloats), optional(further_output("gate", like_the_result))},
    .dtypes = kFloats,
    .types = first_dtype,
    .shape = halved_shape,
    .lower = lower_geglu,
};

inline constexpr OpDef kThreshold{
    .name = "threshold",
    .doc = "input where it is over threshold, and value elsewhere. Unlike in PyTorch, NaN gives value too.",
    .params = {tensor("input"), scalar("threshold"), scalar("value"), output("out")},
    .dtypes = kReals - kBool,
    .types = promoted_bounds,
    .shape = first_shape,
};

inline constexpr OpDef kHeaviside{
    .name = "heaviside",
    .doc =
        "0 where input is negative, 1 where it is positive, and values, in the dtype of input, where it is 0. NaN "
        "stays NaN as in NumPy, where PyTorch gives 0.",
    .params = {tensor("input"), input("values"), output("out")},
    .dtypes = kReals,
    .types = as_first_input,
    .shape = broadcast,
};

inline constexpr OpDef kClampMin{
    .name = "clamp_min",
    .doc = "maximum(input, min). An integer scalar must fit the dtype.",
    .params = {tensor("input"), input("min"), output("out")},
    .dtypes = kReals,
    .types = promoted_bounds,
    .shape = broadcast,
    .kernels_of = "maximum",
};

inline constexpr OpDef kClampMax{
    .name = "clamp_max",
    .doc = "minimum(input, max). An integer scalar must fit the dtype.",
    .params = {tensor("input"), input("max"), output("out")},
    .dtypes = kReals,
    .types = promoted_bounds,
    .shape = broadcast,
    .kernels_of = "minimum",
};

inline Dims clamped_shape(const Call& call) {
  call.require(call.inputs().size() > 1, "it needs min or max");
  return broadcast_shape(call);
}

inline void lower_clamp(const Call& call, const Types& types, Lowering& steps) {
  const TensorRef x = tensor_named(call, "input");
  const TensorRef low = tensor_named(call, "min");
  const TensorRef high = tensor_named(call, "max");
  const TensorRef out = tensor_named(call, "out");
  if (!high.is_given()) return steps.map({kClampMin}, {x, low}, out, types.result);
  if (!low.is_given()) return steps.map({kClampMax}, {x, high}, out, types.result);
  steps.map({call.op()}, {x, low, high}, out, types.result);
}

inline constexpr OpDef kClamp{
    .name = "clamp",
    .doc = "minimum(maximum(input, min), max). One bound may be left out. An integer scalar must fit the dtype.",
    .params = {tensor("input"), optional(input("min")), optional(input("max")), output("out")},
    .dtypes = kReals,
    .types = promoted_bounds,
    .shape = {clamped_shape, ShapeRule::Stretch::kEachOther},
    .lower = lower_clamp,
};

inline constexpr const OpDef* kActivationOps[] = {
    &kRelu,     &kLeakyRelu, &kSigmoid, &kSilu,      &kHardsigmoid, &kHardswish, &kGelu,     &kElu,
    &kSoftplus, &kSwiglu,    &kGeglu,   &kThreshold, &kHeaviside,   &kClamp,     &kClampMin, &kClampMax};

}  // namespace tolera::ops
