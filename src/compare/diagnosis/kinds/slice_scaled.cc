#include <algorithm>
#include <cmath>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/slice_sums.h"
#include "core/boxes.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kBoxElements = 4096;
constexpr int kMostScalePasses = 3;
// One to fit the factor to, and two to try it on.
constexpr int64_t kLeastSlice = 3;
// A slice may have this many times the typical squared noise, and a short one more.
constexpr double kMostNoiseOfSlice = 16;
constexpr double kShortSlice = 8;
// A smaller share of the largest factor is a slice that was never written, or masked.
constexpr double kLeastFactor = 1e-9;
// Factors must differ by this many times the error of fitting one, or they are a single factor.
constexpr double kLeastSpread = 4;

// One axis, all but one, and the leading ones. Those with the fewest factors come first.
std::vector<Dims> choices_of_axes(const Dims& shape) {
  const std::vector<int64_t> all = long_axes(shape);
  std::vector<Dims> choices;
  const auto offer = [&](const std::vector<int64_t>& axes) {
    const int64_t count = slice_count(shape, axes);
    const bool is_new = std::find(choices.begin(), choices.end(), Dims(axes)) == choices.end();
    if (is_new && count > 1 && count <= kMostSlices && count * kLeastSlice <= element_count(shape))
      choices.emplace_back(axes);
  };
  for (int64_t k = 0; k < std::ssize(all); ++k) {
    std::vector<int64_t> others = all;
    others.erase(others.begin() + k);
    offer({all[k]});
    offer(others);
    offer(std::vector(all.begin(), all.begin() + k));
    offer(std::vector(all.begin() + k, all.end()));
  }
  std::stable_sort(choices.begin(), choices.end(),
                   [&](const Dims& a, const Dims& b) { return slice_count(shape, a) < slice_count(shape, b); });
  return choices;
}

struct Totals {
  double left = 0;
  double errors = 0;
  double actual_values = 0;

  // A fit takes one element's share of each slice's noise with it.
  Totals(const std::vector<SliceSums>& slices, double slice_size) {
    for (const SliceSums& slice : slices) {
      left += slice.left_by_factor() * slice_size / (slice_size - 1);
      errors += slice.errors;
      actual_values += slice.actual_values();
    }
  }
  double relative_left() const { return std::sqrt(left / actual_values); }
};

bool explains_box(const SampledFailure& failure, const Pairs& pairs, const Dims& shape, const Dims& axes,
                  double common) {
  const int64_t slice_size = pairs.size() / slice_count(shape, axes);
  if (slice_size < 2) return false;
  const std::vector<SliceSums> slices = sum_slices(pairs.actual.data(), pairs.expected.data(), shape, axes);
  const Totals totals(slices, static_cast<double>(slice_size));
  // The box may be noisier than the tensor, so only the plainly wrong are turned away here.
  if (!(totals.relative_left() <= 2 * std::max(kMostNoise, failure.noise)) || 2 * totals.left > totals.errors)
    return false;

  std::vector<int64_t> slice_of;
  for_each_offset(shape, slice_strides(shape, axes), [&](int64_t slice) { slice_of.push_back(slice); });
  // The largest value of a slice all but sets its factor, and so bears no witness.
  std::vector<int64_t> largest(slices.size(), -1);
  for (int64_t i = 0; i < pairs.size(); ++i) {
    int64_t& own = largest[slice_of[i]];
    if (own < 0 || std::fabs(pairs.expected[i]) > std::fabs(pairs.expected[own])) own = i;
  }
  std::vector<Residual> elements;
  for (int64_t i = 0; i < pairs.size(); ++i) {
    const long double actual = pairs.actual[i];
    const long double expected = pairs.expected[i];
    if (largest[slice_of[i]] == i || !std::isfinite(actual - expected)) continue;
    // Where a slice is flat, any other flat slice is a multiple of it.
    const bool repeats_largest = actual != 0 && expected == pairs.expected[largest[slice_of[i]]];
    const long double after = std::fabs(actual - slices[slice_of[i]].factor() * expected);
    const long double before = std::min(std::fabs(actual - common * expected), std::fabs(actual));
    if (!repeats_largest) elements.push_back({pairs.actual[i], before, after});
  }
  return explains(elements, pairs, failure.dtypes, {});
}

// The least and the largest factor, if they leave nothing but noise in every slice.
std::optional<std::pair<double, double>> factors_everywhere(const Failure& failure, const Dims& axes) {
  const std::vector<SliceSums> slices = sum_slices(failure, axes);
  const auto count = static_cast<double>(slices.size());
  const double slice_size = static_cast<double>(element_count(failure.shape())) / count;
  const Totals totals(slices, slice_size);
  const double noise = totals.relative_left();
  if (!is_only_noise(noise, totals.left / totals.errors, failure)) return {};

  double least = INFINITY;
  double largest = -INFINITY;
  double least_size = INFINITY;
  for (const SliceSums& slice : slices) {
    const double typical = std::pow(std::max(noise, failure.noise), 2) * slice.actual_values() + totals.left / count;
    if (slice.left_by_factor() > kMostNoiseOfSlice * (1 + kShortSlice / slice_size) * typical) return {};
    if (slice.values == 0) continue;
    least = std::min(least, slice.factor());
    largest = std::max(largest, slice.factor());
    // A slice that is all noise has no factor but 0.
    const bool is_wiped = slice.errors > slice.values / 2 && slice.left_by_factor() > slice.actual_values() / 2;
    least_size = std::min(least_size, is_wiped ? 0 : std::fabs(slice.factor()));
  }
  const double size = std::max(std::fabs(least), std::fabs(largest));
  if (least_size < kLeastFactor * size || largest - least <= kLeastSpread * size * noise) return {};
  return std::pair(least, largest);
}

std::string factors_text(const Dims& axes, double least, double largest) {
  // Enough digits to tell the two apart.
  const double spread = (largest - least) / std::max(std::fabs(least), std::fabs(largest));
  const int digits = std::clamp(2 - static_cast<int>(std::floor(std::log10(spread))), 3, 9);
  return fmt::format("actual is expected times a factor for each index of {}, from {:.{}g} to {:.{}g}",
                     axes.size() == 1 ? fmt::format("axis {}", axes[0]) : fmt::format("axes {}", axes), least, digits,
                     largest, digits);
}

}  // namespace

std::optional<Pattern> find_slice_scaled(const SampledFailure& failure, double factor) {
  if (!failure.is_real()) return {};
  if (failure.report.nonfinite_mismatches > 0 || failure.report.mismatches < kLeastSlice) return {};
  const std::vector<Dims> choices = choices_of_axes(failure.shape());
  if (choices.empty()) return {};
  const Box box = box_around(failure.summary.diagnosis.worst.front().index, failure.shape(), kBoxElements);
  const Pairs pairs{values_in(failure.actual, box), values_in(failure.expected, box)};
  int passes = 0;
  for (const Dims& axes : choices) {
    if (!explains_box(failure, pairs, box.extent, axes, factor)) continue;
    if (const auto range = factors_everywhere(failure, axes)) {
      return Pattern{.kind = "slice_scaled", .text = factors_text(axes, range->first, range->second), .axes = axes};
    }
    if (++passes == kMostScalePasses) break;
  }
  return {};
}

}  // namespace tolera::diagnosis
