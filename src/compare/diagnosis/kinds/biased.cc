#include <algorithm>
#include <cmath>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "core/dtypes.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// A cast that always rounds one way leans by half a step. Much more is no longer rounding.
constexpr double kLeastBias = 0.25;
constexpr double kMostLean = 0.8;
constexpr double kLeastStandardErrors = 8;
// Where the other noise is more than this many steps, the lean is not what fails the tensor.
constexpr double kMostScatter = 2;
// A factor near 1 leans too. The odds against it must be this many nats.
constexpr double kLeastOddsAgainstFactor = 3;
constexpr int64_t kLeastElements = 32;
// The noise of a sum is many steps of a small result, so only the larger half of each stretch of the sample is used.
constexpr int64_t kStretch = 64;

// In steps of the dtype.
struct Stepped {
  double error;
  double value;
};

std::vector<Stepped> larger_values(const Pairs& pairs, const FloatFormat& format) {
  std::vector<Stepped> elements;
  for (int64_t begin = 0; begin < pairs.size(); begin += kStretch) {
    const int64_t end = std::min(begin + kStretch, pairs.size());
    std::vector<double> sizes;
    for (int64_t i = begin; i < end; ++i) sizes.push_back(std::fabs(pairs.expected[i]));
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::nth_element(sizes.begin(), middle, sizes.end());
    for (int64_t i = begin; i < end; ++i) {
      const double expected = pairs.expected[i];
      if (expected == 0 || std::fabs(expected) < *middle) continue;
      const double step = std::ldexp(1.0, std::max(std::ilogb(expected), format.min_exponent) - format.mantissa_bits);
      elements.push_back({(pairs.actual[i] - expected) / step, expected / step});
    }
  }
  return elements;
}

struct Fit {
  double size;
  double squares_left;
};

// Least squares, of the errors as a multiple of `shape`.
Fit fit(const std::vector<Stepped>& elements, double (*shape)(double value)) {
  double products = 0;
  double shapes = 0;
  double errors = 0;
  for (const auto& [error, value] : elements) {
    products += error * shape(value);
    shapes += shape(value) * shape(value);
    errors += error * error;
  }
  return {products / shapes, errors - products * products / shapes};
}

}  // namespace

std::optional<Pattern> find_biased(const SampledFailure& failure) {
  if (!failure.precision || failure.report.nonfinite_mismatches > 0) return {};
  const DType dtype = real_dtype(*failure.precision);
  const std::vector<Stepped> elements = larger_values(failure.finite, float_format(dtype));
  if (std::ssize(elements) < kLeastElements || !varies(failure.expected)) return {};
  const auto count = static_cast<double>(elements.size());
  const Fit outward = fit(elements, [](double value) { return std::copysign(1.0, value); });
  const Fit upward = fit(elements, [](double /*value*/) { return 1.0; });
  const bool follows_sign = outward.squares_left <= upward.squares_left;
  const Fit& lean = follows_sign ? outward : upward;
  const double scatter = std::sqrt(std::max(lean.squares_left, 0.0) / count);
  const double size = std::fabs(lean.size);
  if (!(size >= kLeastBias && size <= kMostLean && scatter <= kMostScatter)) return {};
  if (size * std::sqrt(count) < kLeastStandardErrors * scatter) return {};
  const Fit factor = fit(elements, [](double value) { return value; });
  if (!(count / 2 * std::log(factor.squares_left / lean.squares_left) >= kLeastOddsAgainstFactor)) return {};

  // The lean is as large as rounding, so it is part of the noise that every element must stay within.
  Failure leaning = failure;
  leaning.noise = std::hypot(failure.noise, size * std::ldexp(1.0, -float_format(dtype).mantissa_bits));
  const std::optional<Criterion> within = tolerance_for_noise(failure.finite, 1, leaning);
  if (!within || !agree_everywhere(failure.actual, failure.expected, *within, failure.progress)) return {};
  const char* const ways[2][2] = {{"down", "up"}, {"towards zero", "away from zero"}};
  const bool truncates = follows_sign && lean.size < 0;
  return Pattern{
      .kind = "biased",
      .text = fmt::format("the errors lean {} by {:.2f} ulp of {} (a cast that {}?)", ways[follows_sign][lean.size > 0],
                          size, dtype, truncates ? "truncates" : "does not round to nearest"),
      .ulp = std::round(100 * lean.size) / 100};
}

}  // namespace tolera::diagnosis
