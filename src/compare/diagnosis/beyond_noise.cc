#include <algorithm>
#include <cmath>

#include "compare/diagnosis/diagnose.h"
#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/slice_sums.h"
#include "core/boxes.h"

namespace tolera::diagnosis {
namespace {

// The median error is two thirds of a standard deviation, and noise stays within eight of those.
constexpr double kReachOfNoiseInMedians = 12;
constexpr double kMedianToQuartile = 2.1;
// Beyond what the dtypes account for, a larger median error is a fault of the whole tensor, which has no place.
constexpr double kMostMedianNoise = kMostNoise / 8;
// So many values at an end of an axis are looked at, and must be so much quieter than the rest.
constexpr int64_t kLeastAtEnd = 128;
constexpr int64_t kMostAtEnd = 512;
constexpr double kLeastContrastOfEnd = 6;

// Relative to each value and the typical size.
std::vector<double> errors_of(const Pairs& pairs, double size) {
  std::vector<double> errors;
  for (int64_t i = 0; i < pairs.size(); ++i) {
    if (pairs.actual[i] == 0 && pairs.expected[i] == 0) continue;
    errors.push_back(std::fabs(pairs.actual[i] - pairs.expected[i]) / (std::fabs(pairs.expected[i]) + size));
  }
  return errors;
}

// A fault that takes nearly all of an axis leaves only the first or the last slices to show the noise.
double median_at_quietest_end(const Failure& failure, const Dims& worst, double size) {
  const Dims& shape = failure.shape();
  double least = INFINITY;
  for (const int64_t axis : long_axes(shape)) {
    Dims slice = shape;
    slice[axis] = 1;
    Box box = box_around(worst, slice, kMostAtEnd);
    box.extent[axis] = std::min(ceil_div(kLeastAtEnd, element_count(box.extent)), shape[axis]);
    for (const int64_t first : {int64_t{0}, shape[axis] - box.extent[axis]}) {
      box.origin[axis] = first;
      const std::vector<double> errors = errors_of(Window(failure, box).pairs.finite(), size);
      if (2 * std::ssize(errors) >= kLeastAtEnd) least = std::min(least, quantile_of(errors, 0.5));
    }
  }
  return least;
}

}  // namespace

std::optional<Criterion> criterion_beyond_noise(const Failure& failure, const std::vector<Element>& worst) {
  const Pairs pairs = Sample(failure.actual, failure.expected, {}).pairs().finite();
  const double size = median_size(pairs.expected);
  if (size == 0) return {};
  // The fault may take more than half of the sample, so the lower quartile first tells which errors may be noise.
  std::vector<double> errors = errors_of(pairs, size);
  const double reach = kReachOfNoiseInMedians * kMedianToQuartile * quantile_of(errors, 0.25);
  std::erase_if(errors, [&](double error) { return error > reach; });
  double median = quantile_of(errors, 0.5);
  const double most_noise = std::max(failure.noise, kMostMedianNoise);
  if (median > failure.noise && !worst.empty()) {
    const double at_end = median_at_quietest_end(failure, worst.front().index, size);
    if (kLeastContrastOfEnd * at_end < median && (at_end > 0 || median > most_noise)) median = at_end;
  }
  // Two sides in one narrow dtype mostly agree exactly, and otherwise by a step.
  const double noise = std::max(median, Resolution::of_dtypes(failure).epsilon() / kReachOfNoiseInMedians);
  if (noise == 0 || noise > most_noise) return {};
  // Some rows are far noisier than most, so a gross fault is cut off halfway down to the noise.
  const double fault = quantile_of(errors_of(pairs_of(worst).finite(), size), 0.5);
  const double cut = std::max(kReachOfNoiseInMedians * noise, std::sqrt(noise * fault));
  if (fault <= cut && failure.report.nonfinite_mismatches == 0) return {};
  const Criterion& own = failure.report.criterion;
  if (!std::isfinite(cut * size) || (cut <= own.rtol && cut * size <= own.atol)) return {};
  return Criterion{.rtol = std::max(cut, own.rtol), .atol = std::max(cut * size, own.atol), .equal_nan = own.equal_nan};
}

}  // namespace tolera::diagnosis
