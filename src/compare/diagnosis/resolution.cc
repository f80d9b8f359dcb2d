#include "compare/diagnosis/resolution.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/dtypes.h"

namespace tolera::diagnosis {
namespace {

constexpr uint64_t kExponentBits = uint64_t{0x7ff} << 52;

// In a longer sample, how often each value comes up shows that there are few.
constexpr int64_t kLongestShortSample = 64;
constexpr double kMostLevels = 4.5;

// The largest power of two that is at most |value|; 0 for subnormals.
double binade_of(double value) { return std::bit_cast<double>(std::bit_cast<uint64_t>(value) & kExponentBits); }

double least_step_of(DType dtype) {
  const FloatFormat format = float_format(dtype);
  return std::ldexp(1.0, format.min_exponent - format.mantissa_bits);
}

// The least distance between the values of a short sample, if they seem to be drawn from a few levels: some repeat, or
// all are small multiples of it, as dequantised values are. Else 0.
double distance_between_levels(const Pairs& pairs, double epsilon) {
  std::vector<double> levels;
  bool repeats = false;
  for (const std::vector<double>* side : {&pairs.actual, &pairs.expected}) {
    for (const double value : *side) {
      if (!std::isfinite(value)) continue;
      levels.push_back(value);
      repeats = repeats || (value != 0 && std::count(side->begin(), side->end(), value) > 1);
    }
  }
  std::sort(levels.begin(), levels.end());
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());
  if (levels.size() < 2) return 0;
  double distance = INFINITY;
  for (size_t i = 1; i < levels.size(); ++i) distance = std::min(distance, levels[i] - levels[i - 1]);
  const auto is_small_multiple = [&](double level) {
    const double multiple = std::fabs(level) / distance;
    return multiple <= kMostLevels && std::fabs(multiple - std::rint(multiple)) <= 2 * epsilon * multiple * multiple;
  };
  return repeats || std::all_of(levels.begin(), levels.end(), is_small_multiple) ? distance : 0;
}

}  // namespace

Resolution Resolution::of_dtypes(const Failure& failure) {
  const DType actual = failure.actual.layout().dtype;
  const std::optional<DType> coarser = coarser_float(actual, failure.expected.layout().dtype);
  if (!coarser) return {0, 1};
  const double least_step = is_integral(actual) ? 1 : std::max(least_step_of(*coarser), least_step_of(actual));
  return {std::ldexp(1.0, -float_format(*coarser).mantissa_bits), least_step, failure.is_encoded ? failure.noise : 0};
}

Resolution Resolution::as_used_by(const Pairs& pairs) const {
  double epsilon = 1;
  double least_step = INFINITY;
  for (const std::vector<double>* side : {&pairs.actual, &pairs.expected}) {
    for (const double value : *side) {
      if (value == 0 || !std::isfinite(value)) continue;
      const int unused_bits = std::min(std::countr_zero(std::bit_cast<uint64_t>(value)), 52);
      const double last_digit = power_of_two(unused_bits - 52);
      epsilon = std::min(epsilon, last_digit);
      least_step = std::min(least_step, last_digit * binade_of(value));
    }
  }
  if (std::isinf(least_step)) return *this;
  if (pairs.size() <= kLongestShortSample) least_step = std::max(least_step, distance_between_levels(pairs, epsilon_));
  return {std::max(epsilon, epsilon_), std::max(least_step, least_step_), noise_};
}

double Resolution::step_at(double value) const { return std::max(epsilon_ * binade_of(value), least_step_); }

Criterion allowing_for_rounding(const Failure& failure) {
  const Criterion& own = failure.report.criterion;
  const Resolution resolution = Resolution::of_dtypes(failure);
  const auto steps = static_cast<double>(own.max_ulp);
  // Between two integer tensors this leaves the criterion as it is.
  const double least_steps = is_integral(failure.actual.layout().dtype) ? steps + 0.5 : steps + 1;
  return {.rtol = std::max(own.rtol, (steps + 1) * resolution.epsilon()),
          .atol = std::max(own.atol, least_steps * resolution.step_at(0)),
          .equal_nan = own.equal_nan};
}

}  // namespace tolera::diagnosis
