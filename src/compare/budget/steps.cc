#include "compare/budget/steps.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tolera {
namespace {

// A float's step is between half an epsilon of the value and a whole one.
constexpr double kEpsilonsOfStep = 0.75;
// Writers of f16 scales keep them above this; others use the epsilon of f32.
constexpr double kLeastHalfScale = 1e-5;
// A global scale may be shared with tensors whose values are so many times as large.
constexpr double kMostSharing = 16;
// bitsandbytes rounds the scales to 8 bits that have decades: 64 levels in the first, and 32 in the next.
constexpr double kStepOfNestedScale = 0.9 / 64;
constexpr double kShareOfNestedScale = 0.14;

// Of floats that have no scale, and so no groups.
constexpr int64_t kValuesJudgedTogether = 32;

double least_step_of(const FloatFormat& format) { return std::ldexp(1.0, format.min_exponent - format.mantissa_bits); }

// These return the largest level.
double add_floats(const FloatFormat& format, Steps& steps) {
  steps.per_span = least_step_of(format) / format.largest / 2;
  steps.per_value = kEpsilonsOfStep * std::exp2(-format.mantissa_bits);
  return format.largest;
}

double add_table(std::vector<float> table, Steps& steps) {
  std::ranges::sort(table);
  const double largest = table.empty() ? 0 : std::max(-table.front(), table.back());
  for (size_t i = 1; i < table.size() && largest > 0; ++i) {
    const double gap = table[i] - table[i - 1], outer = std::max(-table[i - 1], table[i]);
    if (4 * (outer - gap) < largest) {
      steps.per_span = std::max(steps.per_span, gap / largest / 2);
    } else {
      steps.per_value = std::max(steps.per_value, gap / outer);
    }
  }
  return largest;
}

double add_levels(const Levels& levels, Steps& steps) {
  if (levels.kind == Levels::Kind::kFloats) return add_floats(levels.format, steps);
  if (levels.kind == Levels::Kind::kTable) return add_table(levels.table, steps);
  steps.has_offset = levels.kind == Levels::Kind::kOffset;
  steps.is_even = true;
  steps.per_span = 1 / (std::exp2(levels.bits) - 1);
  return std::exp2(levels.bits - 1);
}

void add_scales(const ScaledCodes& codes, double largest, Steps& steps) {
  if (codes.scale_dtype == DType::kF8E8M0) {
    // Writers round the exponent up, down or to nearest.
    steps.per_span *= std::numbers::sqrt2;
    steps.is_even = false;
    steps.clipping = 1 - largest / std::exp2(std::ceil(std::log2(largest)));
    steps.of_peak = largest * 0x1p-126;
    return;
  }
  const FloatFormat format = float_format(is_integral(codes.scale_dtype) ? DType::kF32 : codes.scale_dtype);
  steps.relative_noise = std::sqrt(variance_of_step(kEpsilonsOfStep * std::exp2(-format.mantissa_bits)));
  if (!codes.has_second_scale) {
    steps.of_peak = largest * least_step_of(format);
    const double least_scale = codes.scale_dtype == DType::kF16 ? kLeastHalfScale : epsilon_of(DType::kF32);
    steps.least_by_writer = least_scale * 2 * largest * steps.per_span;
  } else if (size_of(codes.scale_dtype) == 1) {
    steps.of_peak_per_global = kMostSharing * least_step_of(format) / format.largest;
  } else {
    steps.of_peak_per_global = kStepOfNestedScale;
    steps.most_share_of_peak = kShareOfNestedScale;
  }
}

}  // namespace

Steps::Steps(const Encoding& encoding) {
  if (encoding.scaled != nullptr) {
    groups = encoding.scaled->groups;
    add_scales(*encoding.scaled, add_levels(encoding.scaled->levels, *this), *this);
  } else if (encoding.has_scales()) {
    groups.extent = {encoding.group};
    has_offset = encoding.grid == Encoding::Grid::kOffset;
    // A block's largest span is about twice a group's.
    per_span = std::hypot(1 / encoding.steps, encoding.scale_steps > 0 ? 2 / encoding.scale_steps : 0);
    relative_noise = encoding.relative_error;
    least = 2 * encoding.least_value;
  } else {
    groups.extent = {kValuesJudgedTogether};
    add_floats(encoding.format, *this);
    per_span = 0;
    least = least_step_of(encoding.format);
  }
}

}  // namespace tolera
