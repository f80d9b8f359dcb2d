#include <algorithm>
#include <cmath>

#include "compare/diagnosis/diagnose.h"
#include "compare/diagnosis/evidence.h"

namespace tolera::diagnosis {
namespace {

// The median error is two thirds of a standard deviation, and noise stays within eight of those.
constexpr double kReachOfNoiseInMedians = 12;
constexpr double kMedianToQuartile = 2.1;
// Beyond what the dtypes account for, a larger median error is a fault of the whole tensor, which has no place.
constexpr double kMostMedianNoise = kMostNoise / 8;

}  // namespace

std::optional<Criterion> criterion_beyond_noise(const Failure& failure, const std::vector<Element>& worst) {
  const Pairs pairs = Sample(failure.actual, failure.expected, {}).pairs().finite();
  const double size = median_size(pairs.expected);
  const auto errors_of = [&](const Pairs& own) {
    std::vector<double> errors;
    for (int64_t i = 0; i < own.size(); ++i) {
      if (own.actual[i] == 0 && own.expected[i] == 0) continue;
      errors.push_back(std::fabs(own.actual[i] - own.expected[i]) / (std::fabs(own.expected[i]) + size));
    }
    return errors;
  };
  if (size == 0) return {};
  // The fault may take more than half of the sample, so the lower quartile first tells which errors may be noise.
  std::vector<double> errors = errors_of(pairs);
  const double reach = kReachOfNoiseInMedians * kMedianToQuartile * quantile_of(errors, 0.25);
  std::erase_if(errors, [&](double error) { return error > reach; });
  const double median = quantile_of(errors, 0.5);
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
