#include "compare/diagnosis/beyond_noise.h"

#include <algorithm>
#include <cmath>

#include "compare/diagnosis/evidence.h"

namespace tolera::diagnosis {
namespace {

// The median error is two thirds of a standard deviation, and noise stays within eight of those.
constexpr double kReachOfNoiseInMedians = 12;
constexpr double kMedianToQuartile = 2.1;
// Beyond what the dtypes account for, a larger median error is a fault of the whole tensor, which has no place.
constexpr double kMostMedianNoise = kMostNoise / 8;

double quantile_of(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto chosen = values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

}  // namespace

std::optional<Criterion> criterion_beyond_noise(const Failure& failure, const std::vector<Element>& worst) {
  const Pairs pairs = Sample(failure.actual, failure.expected, {}).pairs().finite();
  std::vector<double> sizes;
  for (const double value : pairs.expected) {
    if (value != 0) sizes.push_back(std::fabs(value));
  }
  const double size = quantile_of(std::move(sizes), 0.5);
  const auto errors_of = [&](const Pairs& own) {
    std::vector<double> errors;
    for (int64_t i = 0; i < own.size(); ++i) {
      if (own.actual[i] == 0 && own.expected[i] == 0) continue;
      errors.push_back(std::fabs(own.actual[i] - own.expected[i]) / (std::fabs(own.expected[i]) + size));
    }
    return errors;
  };
  if (size == 0) return {};
  // The fault may take more than half of the sample, so the median of the noise is had from its lower quartile.
  const double median = kMedianToQuartile * quantile_of(errors_of(pairs), 0.25);
  // Two sides in one narrow dtype mostly agree exactly, and otherwise by a step.
  const double noise = std::max(median, Resolution::of_dtypes(failure).epsilon() / kReachOfNoiseInMedians);
  if (noise == 0 || noise > std::max(failure.noise, kMostMedianNoise)) return {};
  // Some rows are far noisier than most, so a gross fault is cut off halfway down to the noise.
  const double fault = quantile_of(errors_of(pairs_of(worst).finite()), 0.5);
  const double cut = std::max(kReachOfNoiseInMedians * noise, std::sqrt(noise * fault));
  if (fault <= cut && failure.report.nonfinite_mismatches == 0) return {};
  const Criterion& own = failure.report.criterion;
  if (!std::isfinite(cut * size) || (cut <= own.rtol && cut * size <= own.atol)) return {};
  return Criterion{.rtol = std::max(cut, own.rtol), .atol = std::max(cut * size, own.atol), .equal_nan = own.equal_nan};
}

}  // namespace tolera::diagnosis
