#include "compare/diagnosis/levels.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/boxes.h"
#include "core/layout.h"

namespace tolera::diagnosis {
namespace {

// No quantiser has smaller groups, so such a run has one scale.
constexpr size_t kRunOfOneScale = 16;
constexpr int64_t kLongestRuns = 64;
constexpr int64_t kElementsForRounding = 2048;
// The levels at the ends, and zero, give no measure of a rounding, and may have more of it than the others.
constexpr double kMostToShownRounding = 1.7;
// Rounding never changes the order of two values. Noise does so more often than it makes them equal.
constexpr double kLeastTiesPerInversion = 8;
constexpr double kLeastTies = 16;
// The rel_l2 of three bits. With fewer, anything of the right sign would pass for a rounding.
constexpr double kCoarsestRounding = 0.25;
// Weights vary from one to the next by about their size. Smooth or flat data fit too many causes within such noise.
constexpr double kLeastShareOfVariation = 0.5;
// Levels are stored in 16 bits or more, which moves each by up to this share of a step.
constexpr double kMostDriftOfLevel = 0.125;
constexpr double kLargestIntegerCode = 255;
constexpr double kLargestFp4Code = 6;
constexpr int kDigitsOfFloatCode = 4;

// Pairs of a fine value and its level, in ascending order.
using LevelRun = std::array<std::pair<double, double>, kRunOfOneScale>;

// The squares of the fine values that no factor and offset of their levels account for.
double left_by_line(const LevelRun& run) {
  constexpr double kCount = kRunOfOneScale;
  std::pair<double, double> mean;
  for (const auto& [value, level] : run) mean = {mean.first + value / kCount, mean.second + level / kCount};
  double values = 0;
  double levels = 0;
  double products = 0;
  for (const auto& [value, level] : run) {
    values += (value - mean.first) * (value - mean.first);
    levels += (level - mean.second) * (level - mean.second);
    products += (value - mean.first) * (level - mean.second);
  }
  return levels > 0 ? (values - products * (products / levels)) * kCount / (kCount - 2) : values;
}

// Values that were rounded to one level differ among themselves just as much as they differ from that level.
class Ties {
 public:
  void add(const LevelRun& run) {
    std::array<double, 2> rises_and_falls{};
    double total = 0;
    for (size_t begin = 0, end = 0; begin < run.size(); begin = end) {
      const auto [first, level] = run[begin];
      double sum = 0;
      double own_squares = 0;
      for (; end < run.size() && run[end].second == level; ++end) {
        sum += run[end].first - first;
        own_squares += (run[end].first - first) * (run[end].first - first);
        squares_ += run[end].first * run[end].first;
        total += run[end].first;
      }
      if (end < run.size()) ++rises_and_falls[run[end].second < level ? 1 : 0];
      // Clipping and pruning also make values equal.
      if (begin == 0 || end == run.size() || level == 0) continue;
      const double spread = own_squares - sum * sum / static_cast<double>(end - begin);
      ties_ += static_cast<double>(end - begin - 1);
      spread_ += spread;
      if (spread > 0) relative_spread_ += spread / std::max(first * first, run[end - 1].first * run[end - 1].first);
    }
    inversions_ += std::ranges::min(rises_and_falls);
    left_ += left_by_line(run);
    count_ += kRunOfOneScale;
    squares_of_means_ += total * total / kRunOfOneScale;
  }

  // Ties are mostly among small values. Large ones may have as much error, or as much for their size.
  double rounding() const {
    if (ties_ < std::max(kLeastTies, kLeastTiesPerInversion * inversions_) || !(spread_ > 0)) return 0;
    if (squares_ - squares_of_means_ < kLeastShareOfVariation * squares_) return 0;
    const double if_even = spread_ / ties_ / (squares_ / count_);
    const double measured = std::min(left_ / squares_, relative_spread_ / ties_);
    return std::min(std::sqrt(std::max(if_even, measured)), kCoarsestRounding);
  }

 private:
  double count_ = 0;
  double ties_ = 0;
  double inversions_ = 0;
  double squares_ = 0;
  double squares_of_means_ = 0;
  double spread_ = 0;
  double relative_spread_ = 0;
  double left_ = 0;
};

double rounding_of(std::span<const double> coarse, std::span<const double> fine) {
  Ties ties;
  for (size_t start = 0; start + kRunOfOneScale <= coarse.size(); start += kRunOfOneScale) {
    LevelRun run;
    for (size_t i = 0; i < run.size(); ++i) run[i] = {fine[start + i], coarse[start + i]};
    std::ranges::sort(run);
    ties.add(run);
  }
  return ties.rounding();
}

}  // namespace

double rounding_shown_by(const Pairs& pairs) {
  const Pairs finite = pairs.finite();
  return kMostToShownRounding *
         std::max(rounding_of(finite.actual, finite.expected), rounding_of(finite.expected, finite.actual));
}

double rounding_shown_by(const Failure& failure, const Dims& index) {
  const Dims& shape = failure.shape();
  const std::vector<int64_t> axes = long_axes(shape);
  constexpr auto kRun = static_cast<int64_t>(kRunOfOneScale);
  for (auto axis = axes.rbegin(); axis != axes.rend() && axis - axes.rbegin() < 2; ++axis) {
    const int64_t length = std::min(shape[*axis] / kRun * kRun, kLongestRuns);
    if (length == 0) continue;
    Dims others = shape;
    others[*axis] = 1;
    Box box = box_around(index, others, kElementsForRounding / length);
    box.origin[*axis] = std::min(index[*axis], shape[*axis] - length) / kRun * kRun;
    box.extent[*axis] = length;
    const Pairs read{values_in(failure.actual, box), values_in(failure.expected, box)};
    const int64_t stride = dense_strides(box.extent)[*axis];
    Pairs along;
    for (int64_t i = 0; i < read.size(); ++i) {
      const int64_t line = i / length;
      const int64_t source = (line / stride * length + i % length) * stride + line % stride;
      along.actual.push_back(read.actual[source]);
      along.expected.push_back(read.expected[source]);
    }
    if (const double rounding = rounding_shown_by(along); rounding > 0) return rounding;
  }
  return 0;
}

double step_between_levels(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  std::vector<double> gaps;
  for (size_t i = 1; i < values.size(); ++i) {
    if (values[i] > values[i - 1]) gaps.push_back(values[i] - values[i - 1]);
  }
  if (gaps.size() < 3 || gaps.size() + 1 == values.size()) return 0;
  const double step = std::ranges::min(gaps);
  const auto is_on_grid = [&](double gap) {
    return std::fabs(gap / step - std::rint(gap / step)) <= kMostDriftOfLevel;
  };
  // The error of a step adds up over a wide gap, so a few may miss.
  return 4 * std::ranges::count_if(gaps, is_on_grid) >= 3 * std::ssize(gaps) ? step : 0;
}

bool look_like_codes(std::span<const double> values) {
  const auto is_integer = [](double value) {
    return value == std::rint(value) && std::fabs(value) <= kLargestIntegerCode;
  };
  const auto is_short_float = [](double value) {
    int exponent = 0;
    const double digits = std::ldexp(std::frexp(value, &exponent), kDigitsOfFloatCode);
    return digits == std::rint(digits);
  };
  if (std::ranges::all_of(values, is_integer)) return true;
  // A scale that is a power of two adds no digits, but codes reach the end of their range.
  const double largest = std::fabs(std::ranges::max(values, {}, [](double value) { return std::fabs(value); }));
  return (largest == kLargestFp4Code || largest > kLargestFp8Code / 2) && std::ranges::all_of(values, is_short_float);
}

}  // namespace tolera::diagnosis
