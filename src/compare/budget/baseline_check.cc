#include "compare/budget/baseline_check.h"

#include <algorithm>
#include <cmath>

namespace tolera {
namespace {
// A factor is a fault if it is more than a few rounded constants give, and leaves only a tenth of the squared error.
constexpr double kMostEpsilonsOfFactor = 4;
constexpr double kLeastShareOfFactor = 0.9;

// A line is a fault if its relative error is so many times the median line's. Steps that pile noise up also make it
// uneven, so this grows with the variance of the median line, in roundings, up to its square.
constexpr double kFarAboveMedian = 8;
// The largest of normal errors is about so many times their root mean square.
constexpr double kElementToLine = 4;

// A line with this relative error has lost its digits. Rounding does that to a line that is far smaller than the
// average, with an error like that of the other lines. The tile cancels if it has done so to one line in twenty, and
// to more than one.
constexpr double kLostError = 0.25;
constexpr double kSmallLine = 1.0 / 16;
constexpr double kShareOfLostLines = 0.05;
// No wrong index or factor gives so many lines this relative error. A function that magnifies rounding does, and then
// no error is too large for it.
constexpr double kDrownedError = 1000;
// In a tile of one to three lines, pieces of this length give the median.
constexpr int64_t kPieceForMedian = 32;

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

enum class Loss { kNone, kOfSmallLines, kTotal };

Loss loss_of_digits(const Tile& tile, int axis) {
  const std::vector<float>& sizes = tile.sizes[axis];
  const std::vector<float>& levels = tile.levels[axis];
  const auto has_lost_digits = [&](size_t line) {
    const float size = sizes[line], level = levels[line];
    return size > 0 && level > float{squared(kLostError)} * size;
  };
  int lost = 0;
  for (size_t line = 0; line < sizes.size(); ++line) lost += has_lost_digits(line);
  if (lost <= 1) return Loss::kNone;

  const double small = squared(kSmallLine) * tile.mean(sizes, axis);
  // A line that merely underflows says nothing of the others.
  const double underflow = squared(kElementToLine * tile.format.rounding_at(0));
  std::vector<float> small_ones;
  double drowned = 0, intact = 0, intact_levels = 0;
  for (size_t line = 0; line < sizes.size(); ++line) {
    if (sizes[line] == 0) continue;
    if (!has_lost_digits(line)) {
      ++intact;
      intact_levels += levels[line];
    } else if (sizes[line] < small && levels[line] > underflow) {
      small_ones.push_back(levels[line]);
      drowned += levels[line] > squared(kDrownedError) * sizes[line] ? 1 : 0;
    }
  }
  const double fewest = std::max(kShareOfLostLines * (intact + lost), 1.0);
  if (drowned > fewest) return Loss::kTotal;
  std::erase_if(small_ones, [&](float level) { return level * intact >= squared(kFarAboveMedian) * intact_levels; });
  return static_cast<double>(small_ones.size()) > fewest ? Loss::kOfSmallLines : Loss::kNone;
}

// A value that is rightly rounded stays, even if it has underflowed.
int64_t ignore(Tile& tile, int64_t offset) {
  const float rounding = tile.format.rounding_at(tile.truth[offset]);
  if (squared(tile.own[offset] / rounding) <= 3) return 0;
  tile.own[offset] = rounding;
  tile.reference_error[offset] = 0;
  return 1;
}

int64_t ignore_all(Tile& tile) {
  int64_t ignored = 0;
  for (int64_t offset = 0; offset < tile.shape.size(); ++offset) ignored += ignore(tile, offset);
  return ignored;
}

double median_relative_error(const Tile& tile, int axis) {
  const bool is_by_pieces =
      tile.first_line_axis == 2 && tile.shape.rows() < 4 && tile.shape.extent[2] > 2 * kPieceForMedian;
  const Pieces pieces = is_by_pieces ? tile.pieces(kPieceForMedian) : Pieces();
  const std::vector<float>& sizes = is_by_pieces ? pieces.sizes : tile.sizes[axis];
  const std::vector<float>& levels = is_by_pieces ? pieces.levels : tile.levels[axis];
  std::vector<float> errors(sizes.size());
  for (size_t line = 0; line < sizes.size(); ++line) errors[line] = levels[line] / sizes[line];
  return std::sqrt(quantile(errors, sizes, 0.5));
}

int64_t ignore_outliers(Tile& tile, double one_rounding, bool cancels) {
  int64_t ignored = 0;
  // Squared, as a share of a value and for each line.
  double most_share = 0, least_bound = 0;
  std::array<float, 3> shares{}, large_sizes{};
  const auto bound_of = [&](int axis, int64_t line) {
    return shares[axis] * at_least(tile.sizes[axis][line], large_sizes[axis]);
  };
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    const std::vector<float>& sizes = tile.sizes[axis];
    const double median = median_relative_error(tile, axis);
    if (median > 2 * kLostError && !cancels) return ignored + ignore_all(tile);
    const double far = kFarAboveMedian * std::clamp(squared(median / one_rounding), 1.0, kFarAboveMedian);
    const double share = squared(std::min(far * median, 2 * kLostError));
    // A small line may have the noise of the large ones.
    const double large = std::max(quantile(sizes, sizes, 0.9), cancels ? tile.mean(sizes, axis) : 0);
    if (large == 0) return 0;
    shares[axis] = static_cast<float>(share);
    large_sizes[axis] = static_cast<float>(large);
    for_each_where(
        std::ssize(sizes), [&](int64_t line) { return tile.levels[axis][line] > bound_of(axis, line); },
        [&](int64_t line) {
          for (int64_t i = 0; i < tile.shape.extent[axis]; ++i) ignored += ignore(tile, tile.offset_of(axis, line, i));
        });
    most_share = std::max(most_share, share);
    least_bound = std::max(least_bound, share * large);
  }

  const double least_error = kElementToLine * std::sqrt(least_bound);
  if (tile.sums.largest_reference_error <= least_error) return ignored;
  for (int64_t offset = 0; offset < tile.shape.size(); ++offset) {
    if (tile.own[offset] <= least_error) continue;
    double bound = most_share * squared(tile.truth[offset]);
    for (int axis = tile.first_line_axis; axis < 3; ++axis) {
      bound = std::max<double>(bound, bound_of(axis, tile.line_through(axis, offset)));
    }
    if (squared(tile.own[offset] / kElementToLine) > bound) ignored += ignore(tile, offset);
  }
  return ignored;
}

}  // namespace

BaselineCheck check_baseline(Tile& tile, double one_rounding, double epsilon) {
  if (is_a_multiple_of_truth(tile, epsilon)) return {.ignored = ignore_all(tile)};
  Loss loss = Loss::kNone;
  for (int axis = tile.first_line_axis; axis < 3; ++axis) loss = std::max(loss, loss_of_digits(tile, axis));
  const bool cancels = loss != Loss::kNone;
  return {loss == Loss::kTotal ? 0 : ignore_outliers(tile, one_rounding, cancels), cancels};
}

}  // namespace tolera
