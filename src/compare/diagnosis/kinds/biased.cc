#include <algorithm>
#include <cmath>
#include <numeric>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/spectrum.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// A cast that always rounds one way has a bias of half a step. Much more is no longer rounding.
constexpr double kLeastBias = 0.25;
constexpr double kMostBias = 0.8;
constexpr double kLeastStandardErrors = 8;
// Where the other noise is more than this many steps, the bias is not what fails the tensor.
constexpr double kMostScatter = 2;
// The bias of a cast doubles with the step, at each power of two. A factor, an offset, and noise in nearly constant
// values all give a mean error that is linear in the value instead. The odds against a line must be this many nats.
constexpr double kLeastOddsAgainstLine = 3;
constexpr int64_t kLeastElements = 32;
// The noise of a sum is many steps of a small result, so only the larger half of each stretch of the sample is used.
constexpr int64_t kStretch = 64;

// For each element, in steps of the dtype at its value.
struct InSteps {
  std::vector<double> errors;
  std::vector<double> values;
  std::vector<double> offsets;  // that are all of one absolute size
};

InSteps larger_values(const Pairs& pairs, const FloatFormat& format) {
  InSteps found;
  const double typical = median_size(pairs.expected);
  for (int64_t begin = 0; begin < pairs.size(); begin += kStretch) {
    const int64_t end = std::min(begin + kStretch, pairs.size());
    const double median = median_size(std::span(pairs.expected).subspan(begin, end - begin));
    for (int64_t i = begin; i < end; ++i) {
      const double expected = pairs.expected[i];
      if (expected == 0 || std::fabs(expected) < median) continue;
      const double step = std::ldexp(1.0, std::max(std::ilogb(expected), format.min_exponent) - format.mantissa_bits);
      found.errors.push_back((pairs.actual[i] - expected) / step);
      found.values.push_back(expected / step);
      found.offsets.push_back(typical / step);
    }
  }
  return found;
}

// What the multiple of x that is nearest to y leaves of it.
std::vector<double> left_by(const std::vector<double>& x, std::vector<double> y) {
  const double multiple = dot(x, y) / dot(x, x);
  for (size_t i = 0; i < y.size(); ++i) y[i] -= multiple * x[i];
  return y;
}

// The mean error, upwards or else away from zero, if a cast accounts for it.
std::optional<double> bias_of(InSteps own, bool is_upwards) {
  for (size_t i = 0; i < own.values.size() && !is_upwards; ++i) {
    own.errors[i] *= std::copysign(1.0, own.values[i]);
    own.values[i] = std::fabs(own.values[i]);
  }
  const auto count = static_cast<double>(own.errors.size());
  const double bias = std::accumulate(own.errors.begin(), own.errors.end(), 0.0) / count;
  const double variance = std::max(dot(own.errors, own.errors) / count - bias * bias, 0.0);
  const double least = std::max(kLeastBias, kLeastStandardErrors * std::sqrt(variance / count));
  if (!(std::fabs(bias) >= least && std::fabs(bias) <= kMostBias && std::sqrt(variance) <= kMostScatter)) return {};
  const std::vector<double> by_line = left_by(left_by(own.offsets, own.values), left_by(own.offsets, own.errors));
  const double odds = count / 2 * std::log(dot(by_line, by_line) / (count * variance));
  return odds >= kLeastOddsAgainstLine ? std::optional(bias) : std::nullopt;
}

}  // namespace

std::optional<Pattern> find_biased(const SampledFailure& failure) {
  if (!failure.precision || failure.report.nonfinite_mismatches > 0) return {};
  const DType dtype = real_dtype(*failure.precision);
  const InSteps elements = larger_values(failure.finite, float_format(dtype));
  if (std::ssize(elements.errors) < kLeastElements) return {};
  const std::optional<double> outwards = bias_of(elements, false);
  const std::optional<double> bias = outwards ? outwards : bias_of(elements, true);
  if (!bias) return {};

  // The bias is as large as rounding, so it is part of the noise that every element must stay within.
  Failure with_bias = failure;
  with_bias.noise = std::hypot(failure.noise, *bias * epsilon_of(dtype));
  const std::optional<Criterion> within = tolerance_for_noise(failure.finite, 1, with_bias);
  if (!within || !agree_everywhere(failure.actual, failure.expected, *within, failure.progress)) return {};
  const char* const ways[2][2] = {{"downwards", "upwards"}, {"towards zero", "away from zero"}};
  const std::string text = fmt::format("the errors have a bias of {:.2f} ulp of {} {} (a cast that {}?)",
                                       std::fabs(*bias), dtype, ways[outwards.has_value()][*bias > 0],
                                       outwards && *bias < 0 ? "truncates" : "does not round to nearest");
  return Pattern{.kind = "biased", .text = text, .ulp = std::round(100 * *bias) / 100};
}

}  // namespace tolera::diagnosis
