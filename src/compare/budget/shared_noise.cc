#include "compare/budget/shared_noise.h"

#include <algorithm>
#include <cmath>

namespace tolera {
namespace {
// Both are ratios of variances. A small line gets the noise of the average one, but at most so many times its own: an
// error that is a good share of the line itself is no noise, however small the line is.
constexpr float kMostToOwnLine = 36;
// And a few large lines raise that average to no more than so many times the median.
constexpr double kMostToMedianLine = 25;

// The mean, but without what it owes to lines that are large throughout. Those say nothing of the others' terms, as a
// few large values in lines that are otherwise small do.
double typical_level(const Tile& tile, const std::vector<float>& levels, int axis) {
  const double median = tile.quantile(levels, axis, 0.5), mean = tile.mean(levels, axis);
  if (mean <= 2 * median) return median;
  std::vector<float> throughout(levels.size());
  cpu::ByLine<float> sums{};
  sums[axis] = throughout.data();
  cpu::tile_kernels().sum_lines(tile.shape, tile.own, sums);
  for (size_t line = 0; line < levels.size(); ++line) {
    throughout[line] = std::pow(throughout[line] / std::max(tile.counts[axis][line], 1.0F), 2.0F);
  }
  const double discount = tile.quantile(throughout, axis, 0.5) / tile.mean(throughout, axis);
  return std::clamp(mean * discount, median, kMostToMedianLine * median);
}

}  // namespace

// Noise is taken to be a product of one factor for each line through an element. The axis whose lines differ most is
// divided out first, so that a massive row does not count towards the columns, whichever axis is the last.
void share_noise(Tile& tile, const Lines& levels, bool cancels) {
  std::array<double, 3> median_sizes{}, unevenness{};
  std::vector<int> axes;
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    median_sizes[axis] = tile.quantile(tile.sizes[axis], axis, 0.5);
    // In a short line, one large value cannot be told from a large line.
    const bool tells = median_sizes[axis] > 0 && tile.shape.extent[axis] >= 8;
    if (tells) unevenness[axis] = tile.mean(tile.sizes[axis], axis) / median_sizes[axis];
    axes.insert(axes.begin(), axis);
  }
  std::ranges::stable_sort(axes, std::greater(), [&](int axis) { return unevenness[axis]; });

  Lines factors, caps, divisors;
  for (const int axis : axes) {
    const std::vector<float>& sizes = tile.sizes[axis];
    std::vector<float>& factor = factors[axis] = levels[axis];
    double typical = 1;
    if (axis == axes.front()) {
      typical = cancels ? tile.mean(factor, axis) : typical_level(tile, factor, axis);
    } else {
      cpu::ByLine<float> sums{};
      std::ranges::fill(factor, 0);
      sums[axis] = factor.data();
      cpu::tile_kernels().sum_scaled_squares(tile.shape, tile.own, arrays_of(std::as_const(divisors)), sums);
      for (size_t line = 0; line < sizes.size(); ++line) factor[line] /= std::max(tile.counts[axis][line], 1.0F);
    }

    const double terms = std::sqrt(median_sizes[axis]);
    caps[axis] = divisors[axis] = factor;
    for (size_t line = 0; line < sizes.size(); ++line) {
      const bool is_zero = sizes[line] == 0 || may_be_residue(std::sqrt(sizes[line]), terms);
      caps[axis][line] = cancels || is_zero ? INFINITY : kMostToOwnLine * levels[axis][line];
      if (axis != axes.back()) divisors[axis][line] = is_zero ? 0 : 1 / std::sqrt(factor[line]);
      factor[line] = std::max(factor[line], static_cast<float>(typical));
    }
  }
  // An error that comes in through a factor grows with the value, so one that is over twice its lines has more.
  const int first = axes.front();
  const double share =
      median_sizes[first] > 0 ? std::min(tile.quantile(levels[first], first, 0.5) / median_sizes[first], 1.0) / 4 : 0;
  cpu::tile_kernels().fill_variance(tile.shape, arrays_of(std::as_const(factors)), arrays_of(std::as_const(caps)),
                                    share, tile);
}

}  // namespace tolera
