// Random values. Each depends only on the seed, the offset and its row-major position.
#pragma once

#include <cmath>

#include "ops/elementwise.h"
#include "ops/lowering.h"

namespace tolera::ops {

inline constexpr Param kSeed = with_default(integer("seed"), 0);
inline constexpr Param kOffset = with_default(integer("offset"), 0);

// The two numbers of a distribution, which come before the seed and the offset.
using Moments = std::array<double, 2>;

inline TensorRef positions_in(const TensorRef& tensor) {
  return TensorRef::positions(tensor.shape, dense_strides(tensor.shape));
}

// The least value of a floating dtype that is at least `bound`.
inline double rounded_up(double bound, DType dtype) {
  const FloatFormat format = float_format(dtype);
  if (bound <= -format.largest) return -format.largest;
  const double unit = std::ldexp(1.0, std::max(std::ilogb(bound), format.min_exponent) - format.mantissa_bits);
  return std::ceil(bound / unit) * unit;
}

inline void lower_uniform(const Call& call, const Types& types, Lowering& steps) {
  const auto [low, high] = call.attributes<Moments>();
  call.require(std::isfinite(low) && std::isfinite(high) && low <= high, "[{}, {}) is no finite range", low, high);
  const TensorRef out = tensor_named(call, "self");
  if (low == high) return steps.copy(TensorRef::constant(low), out);
  const double least = rounded_up(low, types.result);
  const double most = -rounded_up(-std::nextafter(high, low), types.result);
  call.require(least <= most, "{} has no value in [{}, {})", types.result, low, high);
  steps.map(Math::of(call), {positions_in(out), TensorRef::constant(least), TensorRef::constant(most)}, out,
            DType::kF64);
}

inline constexpr OpDef kUniform{
    .name = "uniform",
    .doc = "Fills self with uniform values in [low, high). Rounding never gives high.",
    .params = {output("self", kFloats), with_default(number("low"), 0), with_default(number("high"), 1), kSeed,
               kOffset},
    .dtypes = kFloats,
    .types = to_output_dtype,
    .shape = shape_of_output,
    .lower = lower_uniform,
};

inline void lower_normal(const Call& call, const Types& /*types*/, Lowering& steps) {
  const double deviation = call.attributes<Moments>()[1];
  call.require(deviation >= 0, "std is {}; it must be at least 0", deviation);
  const TensorRef out = tensor_named(call, "self");
  steps.map(Math::of(call), {positions_in(out)}, out, DType::kF64);
}

inline constexpr OpDef kNormal{
    .name = "normal",
    .doc = "Fills self with normal values of that mean and standard deviation.",
    .params = {output("self", kFloats), with_default(number("mean"), 0), with_default(number("std"), 1), kSeed,
               kOffset},
    .dtypes = kFloats,
    .types = to_output_dtype,
    .shape = shape_of_output,
    .lower = lower_normal,
};

inline constexpr OpDef kBernoulli{
    .name = "bernoulli",
    .doc = "1 with the probability that input gives, and otherwise 0. NaN counts as 0. out may have any dtype.",
    .params = {tensor("input"), kSeed, kOffset, output("out")},
    .dtypes = kFloats,
    .types =
        [](const Call& call) {
          return call.output() != nullptr ? Types{.result = call.output()->dtype} : first_dtype(call);
        },
    .shape = same_shape,
    .lower =
        [](const Call& call, const Types& /*types*/, Lowering& steps) {
          const TensorRef out = tensor_named(call, "out");
          steps.map(Math::of(call), {positions_in(out), tensor_named(call, "input")}, out, DType::kF64);
        },
};

inline constexpr const OpDef* kRandomOps[] = {&kUniform, &kNormal, &kBernoulli};

}  // namespace tolera::ops
