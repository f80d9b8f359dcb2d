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
double typical_level(const Tile& tile, int axis, double median) {
  const std::vector<float>& levels = tile.levels[axis];
  const double mean = tile.mean(levels, axis);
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
Estimate share_noise(const Tile& tile, double allowance, bool cancels) {
  const Lines& levels = tile.levels;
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

  const int first = axes.front();
  const double median_level = tile.quantile(levels[first], first, 0.5);
  Lines factors, caps, divisors;
  for (const int axis : axes) {
    const std::vector<float>& sizes = tile.sizes[axis];
    std::vector<float>& factor = factors[axis] = levels[axis];
    double typical = 1;
    if (axis == first) {
      typical = cancels ? tile.mean(factor, axis) : typical_level(tile, axis, median_level);
    } else {
      cpu::ByLine<float> sums{};
      std::ranges::fill(factor, 0);
      sums[axis] = factor.data();
      cpu::tile_kernels().sum_squares(tile.shape, tile.own, arrays_of(std::as_const(divisors)), sums);
      for (size_t line = 0; line < sizes.size(); ++line) factor[line] /= std::max(tile.counts[axis][line], 1.0F);
    }

    const auto terms = static_cast<float>(median_sizes[axis]);
    caps[axis] = divisors[axis] = factor;
    for (size_t line = 0; line < sizes.size(); ++line) {
      const bool is_zero = sizes[line] == 0 || may_be_residue(sizes[line], terms);
      caps[axis][line] = cancels || is_zero ? INFINITY : kMostToOwnLine * levels[axis][line];
      divisors[axis][line] = is_zero ? 0 : 1 / std::sqrt(factor[line]);
      factor[line] = std::max(factor[line], static_cast<float>(typical));
    }
  }
  // An error that comes in through a factor grows with the value, so one that is over twice its lines has more.
  const double share = median_sizes[first] > 0 ? std::min(median_level / median_sizes[first], 1.0) / 4 : 0;
  return {std::move(factors), std::move(caps), share, allowance};
}

}  // namespace tolera
