#include "compare/diagnosis/place.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/slice_sums.h"
#include "compare/views/adapted_readers.h"
#include "core/boxes.h"

namespace tolera::diagnosis {
namespace {

// How many times the noise elsewhere an error must be. Rows of a right result differ by several times in their noise,
// so errors that look like noise need more than those that have a bias, or that are as large as the values. In a
// narrow dtype the last rounding evens out those differences.
constexpr double kLeastContrastOfWideNoise = 16;
constexpr double kLeastContrastOfNarrowNoise = 6;
constexpr double kLeastContrast = 4;
constexpr double kLeastGrossError = 0.25;  // relative
// A factor or an offset takes this share of the squared error away, in enough elements for that to be no luck.
constexpr double kLeastShareOfBias = 0.75;
constexpr int64_t kLeastElementsOfBias = 8;
// The relative error, in epsilons, that a part of a right result may have. In f32 and wider the order of a long sum
// shows; narrower results are summed in f32. A single channel may also cancel, as where a norm has a tiny variance.
constexpr double kEpsilonsOfWideNoise = 512;
constexpr double kEpsilonsOfCancellation = 4096;
constexpr double kWidestNarrowEpsilon = 0x1p-11;
// The noise of small values is measured on at least this many.
constexpr int64_t kLeastComparable = 16;
// Fewer elements than this beside a much larger place are only its fringe.
constexpr int64_t kLeastOutside = 8;
// A range is looked at in so many places, each with enough elements to measure their error.
constexpr int64_t kRangeProbes = 8;
constexpr int64_t kElementsPerProbe = 64;
constexpr int64_t kMostElementsPerProbe = 1024;

struct Moments {
  int64_t count;
  long double errors = 0;
  long double error_squares = 0;
  long double value_squares = 0;
  long double products = 0;

  explicit Moments(const Pairs& pairs) : count(pairs.size()) {
    for (int64_t i = 0; i < count; ++i) {
      const long double expected = pairs.expected[i];
      const long double error = pairs.actual[i] - expected;
      errors += error;
      error_squares += error * error;
      value_squares += expected * expected;
      products += error * expected;
    }
  }
  long double error() const { return std::sqrt(error_squares / count); }
  long double size() const { return std::sqrt(value_squares / count); }
  bool is_systematic() const {
    const long double by_factor = value_squares > 0 ? products * products / value_squares : 0;
    const long double by_offset = errors * errors / count;
    return count >= kLeastElementsOfBias && std::max(by_factor, by_offset) >= kLeastShareOfBias * error_squares;
  }
};

// The pairs of a sample at the chosen indices. Two zeros, as in padding, tell nothing about noise, nor do NaN and Inf.
Pairs telling_pairs(const Sample& sample, const std::function<bool(const Dims&)>& is_chosen) {
  const std::vector<Dims> indices = sample.indices();
  const Pairs& all = sample.pairs();
  return all.where([&](int64_t i) { return (all.actual[i] != 0 || all.expected[i] != 0) && is_chosen(indices[i]); })
      .finite();
}

// Of the values that are no larger than the limit, or else of the few smallest.
long double error_up_to(const Pairs& pairs, long double limit) {
  std::vector<double> sizes = pairs.expected;
  for (double& size : sizes) size = std::fabs(size);
  const auto few = static_cast<double>(std::min(kLeastComparable, pairs.size()));
  limit = std::max<long double>(limit, quantile_of(sizes, (few - 0.5) / static_cast<double>(pairs.size())));
  return Moments(pairs.where([&](int64_t i) { return sizes[i] <= limit; })).error();
}

// The error that the outside would have with the values of the inside. Noise may follow the size of each value, or that
// of its row, or neither, so this is the largest of three estimates.
long double noise_like(const Pairs& inside, const Pairs& outside) {
  const long double size = Moments(inside).size();
  const Moments all(outside);
  const long double by_neither = error_up_to(outside, 2 * size);
  if (all.value_squares == 0) return by_neither;
  const long double by_value = all.error() / all.size() * size;
  const double typical = median_size(outside.expected);
  const long double by_row = error_up_to(outside, typical) * median_size(inside.expected) / typical;
  return std::max({by_value, by_row, by_neither});
}

bool is_narrow(const Resolution& dtypes) { return dtypes.epsilon() > kWidestNarrowEpsilon; }

// Whether the mismatches have only one index, or two that are apart, along some axis.
bool is_a_channel_or_two(const SampledFailure& failure) {
  for (int number = 0; number < failure.shape().size(); ++number) {
    const Spread::Axis& axis = failure.summary.axes[number];
    if (failure.shape()[number] > 1 && axis.period != 1 && axis.last - axis.first == axis.period) return true;
  }
  return false;
}

// Whether rounding alone could give errors like those inside, or hide them outside.
bool may_be_rounding(const SampledFailure& failure, const Moments& inside, const Pairs& outside) {
  const Resolution& dtypes = failure.dtypes;
  const double typical = median_size(outside.expected);
  const long double if_relative = inside.error() / inside.size() * typical;
  if (typical > 0 && std::min(inside.error(), if_relative) < dtypes.step_at(typical) / 4) return true;
  // Where all else is identical, the least difference has a cause of its own.
  if (Moments(outside).error_squares == 0) return false;
  if (is_narrow(dtypes)) return inside.error() < dtypes.epsilon() * inside.size();
  const double epsilons = is_a_channel_or_two(failure) ? kEpsilonsOfCancellation : kEpsilonsOfWideNoise;
  return inside.error() < epsilons * dtypes.epsilon() * std::max<long double>(inside.size(), typical);
}

bool exceeds_noise(const SampledFailure& failure, const Pairs& pairs, const Pairs& outside) {
  const Moments inside(pairs);
  if (inside.error_squares == 0) return false;
  const bool is_gross = inside.error() >= kLeastGrossError * inside.size();
  if (!is_gross && may_be_rounding(failure, inside, outside)) return false;
  const long double noise = noise_like(pairs, outside);
  if (is_gross || inside.is_systematic()) return inside.error() >= kLeastContrast * noise;
  return inside.error() >=
         (is_narrow(failure.dtypes) ? kLeastContrastOfNarrowNoise : kLeastContrastOfWideNoise) * noise;
}

// Some of the telling pairs of neighbouring slices along an axis.
Pairs pairs_of_slices(const SampledFailure& failure, int axis, int64_t first, int64_t count) {
  Dims slice = failure.shape();
  slice[axis] = 1;
  Box box = box_around(failure.summary.diagnosis.worst.front().index, slice, kMostElementsPerProbe / count);
  box.origin[axis] = first;
  box.extent[axis] = count;
  const Pairs all = Window(failure, box).pairs;
  return all.where([&](int64_t i) { return all.actual[i] != 0 || all.expected[i] != 0; }).finite();
}

}  // namespace

Sample sample_of(const SampledFailure& failure, const Box& box) {
  std::vector<Dims> near = indices_of(failure.listed);
  for (Dims& index : near) std::transform(index.begin(), index.end(), box.origin.begin(), index.begin(), std::minus());
  return {SlicedReader(failure.actual, box), SlicedReader(failure.expected, box), near};
}

Pattern::Ranges ranges_of(const Box& box) {
  Pattern::Ranges ranges;
  for (int axis = 0; axis < box.origin.size(); ++axis) {
    ranges.push_back({box.origin[axis], box.origin[axis] + box.extent[axis]});
  }
  return ranges;
}

int64_t volume_of(const std::vector<Pattern::Ranges>& boxes) {
  int64_t total = 0;
  for (const Pattern::Ranges& ranges : boxes) {
    int64_t volume = 1;
    for (const auto& [begin, end] : ranges) volume *= end - begin;
    total += volume;
  }
  return total;
}

std::string slices_text(const Box& box, const Dims& shape, bool keeps_axes) {
  std::vector<std::string> slices;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t begin = box.origin[axis];
    const int64_t extent = box.extent[axis];
    if (extent == shape[axis]) {
      slices.emplace_back(":");
    } else {
      slices.push_back(extent == 1 && !keeps_axes ? fmt::format("{}", begin)
                                                  : fmt::format("{}:{}", begin, begin + extent));
    }
  }
  return fmt::format("[{}]", fmt::join(slices, ", "));
}

bool is_no_accident(double part, double mismatches, double log_choices, double elements, double limit) {
  // The first few draws settle it, and each later one is less likely still.
  const int draws = static_cast<int>(std::min(mismatches, 256.0));
  double log_chance = 0;
  for (int i = 0; i < draws; ++i) log_chance += std::log((part - i) / (elements - i));
  return log_chance * mismatches / draws + log_choices <= std::log(limit);
}

bool stands_out(const SampledFailure& failure, const std::function<bool(const Dims& index)>& includes) {
  if (failure.mismatches_stand_out() || 2 * failure.report.nonfinite_mismatches >= failure.report.mismatches)
    return true;
  const Box box = failure.bounding_box();
  const Pairs pairs = telling_pairs(sample_of(failure, box), [&](Dims index) {
    std::transform(index.begin(), index.end(), box.origin.begin(), index.begin(), std::plus());
    return includes(index);
  });
  const Moments inside(pairs);
  // Integers too wide for doubles to tell apart.
  if (inside.error_squares == 0) return true;
  const Pairs outside =
      telling_pairs(failure.sample, [&](const Dims& index) { return !holds(box, index) || !includes(index); });
  // The place is merely where the data are, unless the error there is unlike any noise.
  if (outside.size() < std::min(kLeastOutside, ceil_div(inside.count, 4))) {
    const int64_t from_zero = std::ranges::count(pairs.expected, 0.0);
    return inside.is_systematic() || inside.error() >= kLeastContrast * inside.size() || 2 * from_zero > inside.count;
  }

  return exceeds_noise(failure, pairs, outside);
}

bool is_a_range(const SampledFailure& failure, const Box& box) {
  const Dims& shape = failure.shape();
  const int axis = static_cast<int>(std::ranges::mismatch(box.extent, shape).in1 - box.extent.begin());
  if (axis == shape.size() || element_count(box.extent) / box.extent[axis] != element_count(shape) / shape[axis])
    return false;
  const int64_t begin = box.origin[axis];
  const int64_t end = begin + box.extent[axis];
  const int64_t wanted = std::min(ceil_div(kElementsPerProbe * shape[axis], element_count(shape)), box.extent[axis]);
  Pairs beside;
  for (const bool is_start : {true, false}) {
    const int64_t room = is_start ? begin : shape[axis] - end;
    if (room == 0) continue;
    // As many slices on either side of the edge, or an error that only grows would seem to jump.
    const int64_t count = std::min(wanted, room);
    const Pairs outside = pairs_of_slices(failure, axis, is_start ? begin - count : end, count);
    const Pairs inside = pairs_of_slices(failure, axis, is_start ? begin : end - count, count);
    if (outside.size() < kLeastOutside || !exceeds_noise(failure, inside, outside)) return false;
    // The first position of a sequence often takes no arithmetic, and so has no noise.
    if (room == 1 && Moments(inside).error() < kMostNoise * Moments(inside).size()) return false;
    beside = outside;
  }
  int64_t quiet = 0;
  for (int64_t k = 0; k < kRangeProbes; ++k) {
    const int64_t first = begin + (box.extent[axis] - wanted) * (2 * k + 1) / (2 * kRangeProbes);
    quiet += exceeds_noise(failure, pairs_of_slices(failure, axis, first, wanted), beside) ? 0 : 1;
  }
  return quiet <= 1;
}

}  // namespace tolera::diagnosis
