#include "compare/budget/baseline_check.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tolera {
namespace {
// A factor is a fault if it is more than a few rounded constants give, and leaves only a tenth of the squared error.
constexpr double kMostEpsilonsOfFactor = 4;
constexpr double kLeastShareOfFactor = 0.9;

// A line is a fault if its relative error is so many times the median line's. Steps that pile noise up also make it
// uneven, so this grows with the roundings that the median line has, up to its square.
constexpr double kFarAboveMedian = 8;
// The largest of normal errors is about so many times their root mean square.
constexpr double kElementToLine = 4;

// A line with this relative error has lost its digits. Rounding does that to a line that is far smaller than the
// average; the tile cancels if it has done so to one line in twenty, and to more than one.
constexpr double kLostError = 0.25;
constexpr double kSmallLine = 1.0 / 16;
constexpr double kShareOfLostLines = 0.05;

constexpr double squared(double value) { return value * value; }

bool is_a_multiple_of_truth(const Tile& tile, double epsilon) {
  const cpu::TileSums& sums = tile.sums;
  if (sums.truth == 0) return false;
  const double factor = sums.reference_times_truth / sums.truth;
  // Where few values carry the sum, their own rounding is a factor too.
  const double by_chance = 1 + tile.peak / std::sqrt(sums.truth);
  return std::fabs(factor) > kMostEpsilonsOfFactor * epsilon * by_chance &&
         factor * sums.reference_times_truth > kLeastShareOfFactor * sums.reference_error;
}

bool has_cancelled_lines(const Tile& tile) {
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    const std::vector<float>& sizes = tile.sizes[axis];
    const double small = squared(kSmallLine) * tile.mean(sizes, axis);
    double lines = 0, lost = 0;
    for (size_t line = 0; line < sizes.size(); ++line) {
      lines += sizes[line] > 0 ? 1 : 0;
      if (sizes[line] == 0 || sizes[line] >= small || tile.levels[axis][line] <= squared(kLostError) * sizes[line])
        continue;
      // A line that merely underflows says nothing of the others.
      lost += tile.levels[axis][line] > squared(kElementToLine * tile.format.rounding_at(0)) ? 1 : 0;
    }
    if (lost > std::max(kShareOfLostLines * lines, 1.0)) return true;
  }
  return false;
}

int64_t ignore(Tile& tile, int64_t offset) {
  const float rounding = tile.format.rounding_at(tile.truth[offset]);
  const bool has_excused = std::exchange(tile.own[offset], rounding) > rounding;
  tile.reference_error[offset] = 0;
  return has_excused ? 1 : 0;
}

int64_t ignore_outliers(Tile& tile, double one_rounding) {
  int64_t ignored = 0;
  // Squared, as a share of a value and for each line.
  double most_share = 0, least_bound = 0;
  Lines bounds;
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    const std::vector<float>& sizes = tile.sizes[axis];
    std::vector<float>& bound = bounds[axis] = tile.levels[axis];
    for (size_t line = 0; line < sizes.size(); ++line) bound[line] = sizes[line] > 0 ? bound[line] / sizes[line] : 0;
    const double median = std::sqrt(tile.quantile(bound, axis, 0.5));
    const double far = kFarAboveMedian * std::clamp(median / one_rounding, 1.0, kFarAboveMedian);
    const double share = squared(std::min(far * median, 2 * kLostError));
    // A small line may have the noise of the large ones.
    const double large = tile.quantile(sizes, axis, 0.9);
    if (large == 0) return 0;
    for (int64_t line = 0; line < std::ssize(sizes); ++line) {
      bound[line] = static_cast<float>(share * std::max<double>(sizes[line], large));
      if (tile.levels[axis][line] <= bound[line]) continue;
      for (int64_t i = 0; i < tile.shape.extent[axis]; ++i) ignored += ignore(tile, tile.offset_of(axis, line, i));
    }
    most_share = std::max(most_share, share);
    least_bound = std::max(least_bound, share * large);
  }

  const double least_error = kElementToLine * std::sqrt(least_bound);
  if (tile.sums.largest_reference_error <= least_error) return ignored;
  for (int64_t offset = 0; offset < tile.shape.size(); ++offset) {
    if (tile.own[offset] <= least_error) continue;
    double bound = most_share * squared(tile.truth[offset]);
    for (int axis = tile.first_line_axis; axis < 3; ++axis) {
      const int64_t line = tile.shape.line_of(axis, offset / tile.shape.pitch);
      bound = std::max<double>(bound, bounds[axis][axis == 2 ? line : line + offset % tile.shape.pitch]);
    }
    if (squared(tile.own[offset] / kElementToLine) > bound) ignored += ignore(tile, offset);
  }
  return ignored;
}

}  // namespace

BaselineCheck check_baseline(Tile& tile, double one_rounding, double epsilon) {
  if (is_a_multiple_of_truth(tile, epsilon)) {
    BaselineCheck check;
    for (int64_t offset = 0; offset < tile.shape.size(); ++offset) check.ignored += ignore(tile, offset);
    return check;
  }
  if (has_cancelled_lines(tile)) return {.cancels = true};
  return {.ignored = ignore_outliers(tile, one_rounding)};
}

}  // namespace tolera
