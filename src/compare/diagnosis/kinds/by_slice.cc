// A factor or an offset for each slice, group or tile.
#include <algorithm>
#include <cmath>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/kinds/kinds.h"
#include "compare/diagnosis/place.h"
#include "compare/diagnosis/slice_search.h"
#include "compare/diagnosis/slice_wording.h"
#include "core/boxes.h"

namespace tolera::diagnosis {
namespace {

constexpr int64_t kWindowElements = 4096;
// The window starts where a group of a quantiser may.
constexpr int64_t kWindowAlignment = 16;
// One to fit the number to, and two to try it on.
constexpr int64_t kLeastSlice = 3;
// A slice may have this many times the typical squared noise, and a short one more.
constexpr double kMostNoiseOfSlice = 16;
constexpr double kShortSlice = 8;
// A smaller share of the largest factor is a slice that was never written, or masked.
constexpr double kLeastFactor = 1e-9;
// A quantiser rounds all of a slice to zero if its factor is far below those of its neighbours.
constexpr int64_t kSlicesPerLostOne = 16;
// As with the noise of three bits.
constexpr double kMostShareLeftOfVariation = 0.125;
// Of the squared error, what a sum over all slices may lose.
constexpr double kShareLostInLongSums = 1e-10;
// Of the squared error: numbers that differ by under a thousandth of the fault are one number.
constexpr double kNegligibleShare = 1e-6;

Box window_around(const Dims& index, const Dims& shape) {
  Box box = box_around(index, shape, kWindowElements);
  const int64_t aligned = box.origin.back() / kWindowAlignment * kWindowAlignment;
  if (index.back() < aligned + box.extent.back()) box.origin.back() = aligned;
  return box;
}

// What each slice's number does to the errors of the window. Unless the numbers were seen to differ, these are the
// errors that the usual number leaves.
std::vector<Residual> undo_slices(const SampledFailure& failure, Term term, const Window& window,
                                  const SliceGuess& shape) {
  const Pairs& pairs = window.pairs;
  const Dims& slice = shape.extents;
  const std::vector<SliceSums> slices = sum_slices(pairs, window.box, slice);
  const double typical = typical_sizes(slices, term);
  std::vector<double> slopes;
  for (const SliceSums& own : slices) {
    if (own.weight(term) > 0 && !shape.has_clear_borders) slopes.push_back(own.slope(term));
  }
  const double usual = slopes.size() > 2 ? quantile_of(slopes, 0.5) : 0;
  std::vector<int64_t> slice_of;
  for_each_run(window.box, slice,
               [&](int64_t number, int64_t, int64_t count) { slice_of.insert(slice_of.end(), count, number); });
  // The element with the most say all but sets the number, and so bears no witness.
  const auto say_of = [&](int64_t i) {
    return std::fabs(pairs.expected[i] - (term == Term::kFactor ? 0 : pairs.actual[i]));
  };
  std::vector<int64_t> leaders(slices.size(), -1);
  for (int64_t i = 0; i < pairs.size(); ++i) {
    if (int64_t& leader = leaders[slice_of[i]]; leader < 0 || say_of(i) > say_of(leader)) leader = i;
  }

  std::vector<Residual> witnesses;
  for (int64_t i = 0; i < pairs.size(); ++i) {
    const SliceSums& own = slices[slice_of[i]];
    const long double actual = pairs.actual[i];
    const long double expected = pairs.expected[i];
    const long double unit = term == Term::kFactor ? expected : 1;
    const long double guess = expected + own.slope(term) * unit;
    const int64_t leader = leaders[slice_of[i]];
    // Where a slice is flat, any other flat slice fits it.
    const bool repeats_leader = expected == pairs.expected[leader] && (actual != 0 || term == Term::kOffset);
    if (leader == i || repeats_leader || !std::isfinite(actual - expected)) continue;
    if (failure.is_encoded && !exceeds_encoding(own, term, typical, failure.dtypes)) continue;
    const long double error = std::fabs(actual - expected - usual * unit);
    witnesses.push_back({pairs.actual[i], term == Term::kFactor ? std::min(error, std::fabs(actual)) : error,
                         std::fabs(actual - guess)});
  }
  return witnesses;
}

// Whether actual has lost expected's variation: it is all noise or zero, or for an offset, a fill.
bool is_lost(const SliceSums& slice, Term term) {
  if (term == Term::kFactor) {
    const bool is_gone = slice.actual_values() <= kLeastFactor * kLeastFactor * slice.values;
    return is_gone || (slice.errors > slice.values / 2 && slice.left(term) > slice.actual_values() / 2);
  }
  return slice.count >= kShortSlice && slice.errors > slice.variation() && slice.left(term) > slice.variation() / 2;
}

// What a number for each slice does to the whole tensor.
class SliceFit {
 public:
  SliceFit(const SampledFailure& failure, Term term, const Dims& slice)
      : failure_(failure), term_(term), slices_(failure.shape(), slice) {}

  // False if some slice is left with far more error than the others.
  bool add(std::span<const SliceSums> slices) {
    double left = 0;
    double sizes = 0;
    for (const SliceSums& slice : slices) {
      left += slice.left(term_);
      sizes += slice.sizes(term_);
    }
    const double others = std::max(static_cast<double>(slices.size()) - 1, 1.0);
    for (const SliceSums& slice : slices) {
      const double rest = std::max(left - slice.left(term_), 0.0);
      const double noise = std::max(rest / sizes, failure_.noise * failure_.noise);
      const double typical = noise * slice.sizes(term_) + rest / others + kShareLostInSums * slice.errors;
      if (slice.left(term_) > kMostNoiseOfSlice * (1 + kShortSlice / slice.count) * typical) return false;
      note(slice);
    }
    left_ += left;
    sizes_ += sizes;
    return true;
  }

  double relative_left() const { return std::sqrt(left_ / sizes_); }
  double share_left() const { return left_ / all_.errors; }
  const SliceNumbers& numbers() const { return numbers_; }

  // The box that the changed slices fill, if the others need no number.
  std::optional<Box> changed_part() const {
    if (numbers_.changed.count == 0 || left_of_others_ < kClearlyLess * errors_of_others_) return {};
    Box box = slices_.at(first_changed_);
    const Box last = slices_.at(last_changed_);
    for (int axis = 0; axis < box.origin.size(); ++axis) {
      box.extent[axis] = std::max<int64_t>(last.origin[axis] + last.extent[axis] - box.origin[axis], 0);
    }
    const bool is_filled = element_count(box.extent) == changed_elements_;
    return is_filled && box.extent != failure_.shape() ? std::optional(box) : std::nullopt;
  }

  bool has_lost_slices() const {
    // Any flat slice is a multiple of any other, and also differs from it by an offset.
    if (!(left_ < kMostShareLeftOfVariation * variation_)) return true;
    return lost_ > (failure_.is_encoded ? numbers_.changed.count / kSlicesPerLostOne : 0);
  }

  // Whether the numbers differ enough to matter. A fit also takes away the noise of a slice's largest value.
  bool beats_one_number(bool has_clear_borders) const {
    const double single = all_.left(term_);
    // The steps of a quantiser may differ by less than its noise.
    const bool matters = single - left_ >= kMostShareOfUnknownNoise * all_.fault(term_);
    if (has_clear_borders && failure_.is_encoded && matters) return left_ < kClearlyLess * single;
    const double noise = has_clear_borders ? 0 : failure_.noise * failure_.noise * sizes_;
    return left_ < kMostShareLeftWithRounding * single && single > noise + kShareLostInLongSums * all_.errors;
  }

  // A right step that works slice by slice, as a norm does, also gives each slice a number: the rounding of its
  // statistics. That is no part of the fault.
  bool is_one_number() const { return all_.left(term_) - left_ <= kNegligibleShare * all_.fault(term_); }

 private:
  void note(const SliceSums& slice) {
    all_.merge(slice);
    const int64_t number = noted_++;
    if (slice.weight(term_) == 0) return;
    variation_ += term_ == Term::kFactor ? slice.actual_variation() : slice.variation();
    lost_ += slice.errors > 0 && is_lost(slice, term_) ? 1 : 0;
    numbers_.all.add(slice.number(term_));
    const double noise = failure_.noise * failure_.noise * slice.sizes(term_);
    if (slice.errors <= std::max(noise, 2 * slice.left(term_))) {
      errors_of_others_ += slice.errors;
      left_of_others_ += slice.left(term_);
      return;
    }
    if (numbers_.changed.count == 0) first_changed_ = number;
    last_changed_ = number;
    changed_elements_ += static_cast<int64_t>(slice.count);
    numbers_.changed.add(slice.number(term_));
  }

  const SampledFailure& failure_;
  Term term_;
  Tiling slices_;
  SliceSums all_;
  double left_ = 0;
  double sizes_ = 0;
  double variation_ = 0;
  double errors_of_others_ = 0;
  double left_of_others_ = 0;
  int64_t noted_ = 0;
  int64_t lost_ = 0;
  int64_t first_changed_ = 0;
  int64_t last_changed_ = 0;
  int64_t changed_elements_ = 0;
  SliceNumbers numbers_;
};

std::optional<Cause> try_slices(const SampledFailure& failure, Term term, const Window& window, const SliceGuess& guess,
                                bool one_number_holds) {
  const Dims& slice = guess.extents;
  if (slice == failure.shape() || element_count(slice) < kLeastSlice) return {};
  if (!explains(undo_slices(failure, term, window, guess), window.pairs, failure.dtypes, {})) return {};

  SliceFit fit(failure, term, slice);
  if (!all_slices(failure, slice, [&](std::span<const SliceSums> slices) { return fit.add(slices); })) return {};
  if (fit.has_lost_slices() || !fit.beats_one_number(guess.has_clear_borders)) return {};
  if (one_number_holds && fit.is_one_number()) return {};
  if (!is_only_noise(fit.relative_left(), fit.share_left(), failure)) return {};
  Pattern pattern = slice_pattern(term, slice, failure.shape(), fit.numbers());
  if (const std::optional<Box> part = failure.is_encoded ? fit.changed_part() : std::nullopt)
    pattern.ranges = ranges_of(*part);
  pattern.text += quantisation_text(failure, fit.relative_left()) + guess_from_levels(failure, term, slice);
  return Cause{pattern, fit.share_left()};
}

std::optional<Cause> find_by_slice(const SampledFailure& failure, Term term, bool one_number_holds = false) {
  if (!failure.is_real() || failure.summary.one_wrong_value) return {};
  if (failure.report.nonfinite_mismatches > 0 || failure.report.mismatches < kLeastSlice) return {};
  const Window window(failure, window_around(failure.summary.diagnosis.worst.front().index, failure.shape()));
  for (const SliceGuess& guess : likely_slices(failure, term, window)) {
    if (std::optional<Cause> cause = try_slices(failure, term, window, guess, one_number_holds)) return cause;
  }
  return {};
}

}  // namespace

std::optional<Cause> find_slice_scaled(const SampledFailure& failure) { return find_by_slice(failure, Term::kFactor); }
std::optional<Cause> find_slice_offset(const SampledFailure& failure) { return find_by_slice(failure, Term::kOffset); }
std::optional<Cause> find_rival_by_slice(const SampledFailure& failure, Term term) {
  return find_by_slice(failure, term, true);
}

}  // namespace tolera::diagnosis
