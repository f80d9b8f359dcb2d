#include "compare/diagnosis/slice_wording.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "compare/diagnosis/levels.h"
#include "core/boxes.h"
#include "core/text.h"

namespace tolera::diagnosis {
namespace {

// Up to one in so many, the slices that have changed are counted.
constexpr int64_t kSlicesPerFew = 4;
// Enough of a slice to hold neighbouring levels of 8 bits.
constexpr int64_t kValuesForLevels = 256;
// The slices of the mismatches are a few, each with a noisy number.
constexpr double kMostDoubtOfSteps = 0.2;
// The square root of the rounding of the largest FP8 code.
constexpr double kMostDoubtOfCode = 0.02;
constexpr size_t kShownCodes = 8;

std::string range_text(const SliceNumbers::Range& range, double neutral) {
  // Enough digits to tell the two apart, or else the one from the neutral number.
  const double gap = range.count > 1 ? range.largest - range.least : std::fabs(range.least - neutral);
  const double spread = std::max(gap / std::max(std::fabs(range.least), std::fabs(range.largest)), 1e-9);
  const int digits = std::clamp(2 - static_cast<int>(std::floor(std::log10(std::min(spread, 1.0)))), 3, 9);
  const auto text_of = [&](double number) {
    return fmt::format("{:.{}g}", number,
                       std::fabs(number) < 1e6 ? std::max<int>(digits, std::log10(std::fabs(number) + 1) + 1) : digits);
  };
  const std::string least = text_of(range.least);
  const std::string largest = text_of(range.largest);
  return least == largest ? least : fmt::format("from {} to {}", least, largest);
}

std::string axes_text(const Dims& axes) {
  return axes.size() == 1 ? fmt::format("axis {}", axes[0]) : fmt::format("axes {}", axes);
}

std::string groups_text(const Dims& axes, const Dims& group) {
  Dims single;
  Dims grouped;
  Dims sizes;
  for (int k = 0; k < axes.size(); ++k) {
    (group[k] == 1 ? single : grouped).push_back(axes[k]);
    if (group[k] > 1) sizes.push_back(group[k]);
  }
  if (grouped.empty()) return "each index of " + axes_text(axes);
  const std::string text = fmt::format("each {} of {} along {}", sizes.size() == 1 ? "group" : "tile",
                                       fmt::join(sizes, " x "), axes_text(grouped));
  return single.empty() ? text : fmt::format("{} and each index of {}", text, axes_text(single));
}

// A part of the slice that holds an index.
Box part_of_slice(const Dims& index, const Dims& slice, const Dims& shape) {
  const Tiling slices(shape, slice);
  const Box own = slices_in({index, Dims::filled(index.size(), 1)}, slice);
  Box box = slices.at(offset_of(own.origin, dense_strides(slices_in(whole_box(shape), slice).extent)));
  box.extent = box_from(0, kValuesForLevels, box.extent).extent;
  return box;
}

// For the slices of the listed mismatches, the median of `measure(number, step)`; NaN unless most have even steps.
template <class Measure>
double median_by_steps(const SampledFailure& failure, Term term, const Dims& slice, const Measure& measure) {
  std::vector<double> measures;
  for (const Element& mismatch : failure.listed) {
    const Window window(failure, part_of_slice(mismatch.index, slice, failure.shape()));
    const double step = step_between_levels(window.pairs.actual);
    const double largest = std::ranges::max(window.pairs.actual, {}, [](double value) { return std::fabs(value); });
    // The dtype has even steps too.
    if (step > failure.dtypes.step_at(largest))
      measures.push_back(measure(sum_slices(window.pairs, window.box, slice)[0].number(term), step));
  }
  return 2 * measures.size() > failure.listed.size() ? quantile_of(measures, 0.5) : NAN;
}

}  // namespace

Pattern slice_pattern(Term term, const Dims& slice, const Dims& shape, const SliceNumbers& numbers) {
  Dims axes;
  Dims group;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (slice[axis] == shape[axis]) continue;
    axes.push_back(axis);
    group.push_back(slice[axis]);
  }
  const bool is_factor = term == Term::kFactor;
  const double neutral = is_factor ? 1 : 0;
  const bool are_few = numbers.changed.count > 0 && numbers.changed.count * kSlicesPerFew <= numbers.all.count;
  const std::string range =
      are_few ? fmt::format("{} in {} of the {} and about {} in the others", range_text(numbers.changed, neutral),
                            numbers.changed.count, numbers.all.count, neutral)
              : range_text(numbers.all, neutral);
  return {.kind = is_factor ? "slice_scaled" : "slice_offset",
          .text = fmt::format("actual is expected {} for {}, {}", is_factor ? "times a factor" : "plus a value",
                              groups_text(axes, group), range),
          .axes = axes,
          .group = element_count(group) > 1 ? std::optional(group) : std::nullopt};
}

std::string quantisation_text(const SampledFailure& failure, double left) {
  if (!failure.is_encoded || left <= failure.dtypes.epsilon()) return "";
  return fmt::format(", apart from {:.2g}% of quantisation noise", 100 * left);
}

std::string order_of_codes_text(const std::vector<int64_t>& order, int bits) {
  const std::map<std::vector<int64_t>, const char*> guesses{
      {{1, 0}, " (swapped nibbles?)"},
      {{0, 2, 4, 6, 1, 3, 5, 7}, " (packed in AWQ's order, but not taken to be?)"},
      {{0, 4, 1, 5, 2, 6, 3, 7}, " (taken to be in AWQ's order, but packed in sequence?)"}};
  const auto guess = bits == 4 ? guesses.find(order) : guesses.end();
  const auto shown = std::span(order).first(std::min(order.size(), kShownCodes));
  return fmt::format("actual has expected's codes {}{}{}", fmt::join(shown, ", "),
                     shown.size() < order.size() ? ", ..." : "", guess != guesses.end() ? guess->second : "");
}

std::string guess_from_levels(const SampledFailure& failure, Term term, const Dims& slice) {
  if (term == Term::kOffset) {
    if (failure.dtypes.epsilon() == 0) return "";
    // A scale may be negative, and so may the step of a zero point.
    const auto in_steps = [](double offset, double step) { return std::fabs(offset) / step; };
    const double steps = median_by_steps(failure, term, slice, in_steps);
    if (!(steps > 0.5)) return "";
    if (std::fabs(steps - 1) <= kMostDoubtOfSteps)
      return " (one step of the quantiser: a zero point that is off by one?)";
    return fmt::format(" (about {:.0f} steps of the quantiser: a zero point that is wrong, lost or applied twice?)",
                       steps);
  }
  const bool are_codes = look_like_codes(failure.finite.actual);
  if (are_codes != look_like_codes(failure.finite.expected)) {
    return fmt::format(" (the values of {} look like codes: scales that were dropped?)",
                       are_codes ? "actual" : "expected");
  }
  // Codes over their scale have steps of 1 / scale, and are 1 / scale^2 times too large.
  const auto in_squares = [](double factor, double step) { return factor / (step * step); };
  const bool has_inverse_steps = std::fabs(median_by_steps(failure, term, slice, in_squares) - 1) <= kMostDoubtOfSteps;
  // The largest error is that of the largest code, in whose product with the right weight the scale cancels.
  const auto& peak = failure.report.figures.max_abs;
  const double actual = peak ? to_double(peak->at.actual) : 0;
  const double code = peak ? std::sqrt(actual * to_double(peak->at.expected)) : 0;
  const bool has_inverse_peak = failure.is_encoded && std::fabs(code / kLargestFp8Code - 1) <= kMostDoubtOfCode &&
                                std::fabs(actual) > 2 * kLargestFp8Code;
  const bool is_inverted = !are_codes && (has_inverse_steps || has_inverse_peak);
  return is_inverted ? " (codes that were divided by their scales, not multiplied?)" : "";
}

}  // namespace tolera::diagnosis
