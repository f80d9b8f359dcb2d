#include "compare/diagnosis/place.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compare/views/adapted_readers.h"

namespace tolera::diagnosis {
namespace {

// How many times the noise elsewhere an error must be. Rows of a right result differ by several times in their noise,
// so errors that look like noise need more than those that lean one way, or that are as large as the values. In a
// narrow dtype the last rounding evens out those differences.
constexpr double kLeastContrastOfWideNoise = 16;
constexpr double kLeastContrastOfNarrowNoise = 6;
constexpr double kLeastContrast = 4;
constexpr double kLeastGrossError = 0.25;  // relative
// A factor or an offset takes this share of the squared error away, in enough elements for that to be no luck.
constexpr double kLeastLean = 0.75;
constexpr int64_t kLeastElementsToLean = 8;
// The relative error, in epsilons, that a part of a right result may have. In f32 and wider the order of a long sum
// shows; narrower results are summed in f32. A single channel may also cancel, as where a norm has a tiny variance.
constexpr double kEpsilonsOfWideNoise = 512;
constexpr double kEpsilonsOfCancellation = 4096;
constexpr double kWidestNarrowEpsilon = 0x1p-11;
// The noise of small values is measured on at least this many.
constexpr int64_t kLeastComparable = 16;
// Fewer elements than this beside a much larger place are only its fringe.
constexpr int64_t kLeastOutside = 8;

struct Moments {
  int64_t count = 0;
  long double errors = 0;
  long double error_squares = 0;
  long double value_squares = 0;
  long double products = 0;

  void add(long double actual, long double expected) {
    const long double error = actual - expected;
    ++count;
    errors += error;
    error_squares += error * error;
    value_squares += expected * expected;
    products += error * expected;
  }
  long double error() const { return std::sqrt(error_squares / count); }
  long double size() const { return std::sqrt(value_squares / count); }
  bool leans() const {
    const long double by_factor = value_squares > 0 ? products * products / value_squares : 0;
    const long double by_offset = errors * errors / count;
    return count >= kLeastElementsToLean && std::max(by_factor, by_offset) >= kLeastLean * error_squares;
  }
};

struct Pair {
  double actual;
  double expected;
};

// The pairs of a sample at the chosen indices. Two zeros, as in padding, tell nothing about noise, nor do NaN and Inf.
template <class Chosen>
std::vector<Pair> telling_pairs(const Sample& sample, const Chosen& is_chosen) {
  const std::vector<Dims> indices = sample.indices();
  std::vector<Pair> pairs;
  for (size_t i = 0; i < indices.size(); ++i) {
    const Pair pair{sample.pairs().actual[i], sample.pairs().expected[i]};
    const bool tells =
        std::isfinite(pair.actual) && std::isfinite(pair.expected) && (pair.actual != 0 || pair.expected != 0);
    if (tells && is_chosen(indices[i])) pairs.push_back(pair);
  }
  return pairs;
}

Moments moments_of(std::span<const Pair> pairs) {
  Moments moments;
  for (const Pair& pair : pairs) moments.add(pair.actual, pair.expected);
  return moments;
}

std::vector<Pair> pairs_inside(const SampledFailure& failure, const Box& box,
                               const std::function<bool(const Dims&)>& includes) {
  std::vector<Dims> near = indices_of(failure.listed);
  for (Dims& index : near) std::transform(index.begin(), index.end(), box.origin.begin(), index.begin(), std::minus());
  const Sample sample(SlicedReader(failure.actual, box), SlicedReader(failure.expected, box), near);
  return telling_pairs(sample, [&](Dims index) {
    std::transform(index.begin(), index.end(), box.origin.begin(), index.begin(), std::plus());
    return includes(index);
  });
}

std::vector<Pair> pairs_outside(const SampledFailure& failure, const Box& box,
                                const std::function<bool(const Dims&)>& includes) {
  return telling_pairs(failure.sample, [&](const Dims& index) {
    for (int axis = 0; axis < index.size(); ++axis) {
      if (index[axis] < box.origin[axis] || index[axis] >= box.origin[axis] + box.extent[axis]) return true;
    }
    return !includes(index);
  });
}

// Of the expected values that are not zero.
double median_size(const std::vector<Pair>& pairs) {
  std::vector<double> sizes;
  for (const Pair& pair : pairs) {
    if (pair.expected != 0) sizes.push_back(std::fabs(pair.expected));
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + std::ssize(sizes) / 2;
  std::nth_element(sizes.begin(), middle, sizes.end());
  return *middle;
}

long double error_of_smallest(std::vector<Pair>& pairs, int64_t count) {
  const auto is_smaller = [](const Pair& a, const Pair& b) { return std::fabs(a.expected) < std::fabs(b.expected); };
  std::nth_element(pairs.begin(), pairs.begin() + count - 1, pairs.end(), is_smaller);
  return moments_of(std::span(pairs).first(count)).error();
}

// The error that the outside would have with the values of the inside. Noise may follow the size of each value, or that
// of its row, or neither, so this is the largest of three estimates.
long double noise_like(const std::vector<Pair>& inside, std::vector<Pair>& outside) {
  const long double size = moments_of(inside).size();
  const Moments all = moments_of(outside);
  const auto is_comparable = [&](const Pair& pair) { return std::fabs(pair.expected) <= 2 * size; };
  const int64_t comparable = std::count_if(outside.begin(), outside.end(), is_comparable);
  const long double by_neither =
      error_of_smallest(outside, std::min(std::max(comparable, kLeastComparable), all.count));
  if (all.value_squares == 0) return by_neither;
  const long double by_value = all.error() / all.size() * size;
  const long double by_row =
      error_of_smallest(outside, ceil_div(all.count, 2)) * median_size(inside) / median_size(outside);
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
bool may_be_rounding(const SampledFailure& failure, const Moments& inside, const std::vector<Pair>& outside) {
  const Resolution& dtypes = failure.dtypes;
  const double typical = median_size(outside);
  const long double if_relative = inside.error() / inside.size() * typical;
  if (typical > 0 && std::min(inside.error(), if_relative) < dtypes.step_at(typical) / 4) return true;
  // Where all else is identical, the least difference has a cause of its own.
  if (moments_of(outside).error_squares == 0) return false;
  if (is_narrow(dtypes)) return inside.error() < dtypes.epsilon() * inside.size();
  const double epsilons = is_a_channel_or_two(failure) ? kEpsilonsOfCancellation : kEpsilonsOfWideNoise;
  return inside.error() < epsilons * dtypes.epsilon() * std::max<long double>(inside.size(), typical);
}

}  // namespace

Box bounding_box(const SampledFailure& failure) {
  Box box;
  for (const Spread::Axis& axis : failure.summary.axes) {
    box.origin.push_back(axis.first);
    box.extent.push_back(axis.last - axis.first + 1);
  }
  return box;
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

std::string slices_text(const Box& box, const Dims& shape) {
  std::vector<std::string> slices;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t begin = box.origin[axis];
    const int64_t extent = box.extent[axis];
    if (extent == shape[axis]) {
      slices.emplace_back(":");
    } else {
      slices.push_back(extent == 1 ? fmt::format("{}", begin) : fmt::format("{}:{}", begin, begin + extent));
    }
  }
  return fmt::format("[{}]", fmt::join(slices, ", "));
}

double chance_of_falling_in(double part, const TensorReport& report) {
  // The first few settle it.
  constexpr int64_t kMostDrawn = 256;
  double chance = 1;
  for (int64_t i = 0; i < std::min(report.mismatches, kMostDrawn); ++i) chance *= (part - i) / (report.elements - i);
  return chance;
}

bool stands_out(const SampledFailure& failure, const std::function<bool(const Dims& index)>& includes) {
  const TensorReport& report = failure.report;
  if (2 * report.nonfinite_mismatches >= report.mismatches) return true;
  const Box box = bounding_box(failure);
  const std::vector<Pair> pairs = pairs_inside(failure, box, includes);
  const Moments inside = moments_of(pairs);
  // Integers too wide for doubles to tell apart.
  if (inside.error_squares == 0) return true;
  std::vector<Pair> outside = pairs_outside(failure, box, includes);
  // The place is merely where the data are, unless the error there is unlike any noise.
  if (std::ssize(outside) < std::min(kLeastOutside, ceil_div(inside.count, 4))) {
    const auto from_zero =
        std::count_if(pairs.begin(), pairs.end(), [](const Pair& pair) { return pair.expected == 0; });
    return inside.leans() || inside.error() >= kLeastContrast * inside.size() || 2 * from_zero > inside.count;
  }

  const bool is_gross = inside.error() >= kLeastGrossError * inside.size();
  if (!is_gross && may_be_rounding(failure, inside, outside)) return false;
  const long double noise = noise_like(pairs, outside);
  if (is_gross || inside.leans()) return inside.error() >= kLeastContrast * noise;
  return inside.error() >=
         (is_narrow(failure.dtypes) ? kLeastContrastOfNarrowNoise : kLeastContrastOfWideNoise) * noise;
}

}  // namespace tolera::diagnosis
