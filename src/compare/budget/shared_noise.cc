#include "compare/budget/shared_noise.h"

#include <algorithm>
#include <cmath>

#include "compare/budget/fills.h"

namespace tolera {
namespace {
// Both are ratios of variances. A small line gets the noise of the average one, but at most so many times its own: an
// error that is a good share of the line itself is no noise, however small the line is.
constexpr float kMostToOwnLine = 36;
// And a few large lines raise that average to no more than so many times the median.
constexpr double kMostToMedianLine = 25;
constexpr double kSameUnevenness = 1e-3;
constexpr int64_t kShortLine = 8;
constexpr int64_t kPieceOfLoneLine = 128;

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
  divide(throughout, tile.counts[axis]);
  for (float& level : throughout) level *= level;
  const double discount = quantile(throughout, tile.sizes[axis], 0.5) / tile.mean(throughout, axis);
  return std::clamp(mean * discount, median, kMostToMedianLine * median);
}

// One large value does not make a short line large, so its smallest counts. Those differ more by chance.
double unevenness_of_short_lines(const Tile& tile, int axis) {
  std::vector<float> least(tile.sizes[axis].size(), INFINITY);
  const int64_t stride = tile.offset_of(axis, 0, 1);
  for (int64_t line = 0; line < std::ssize(least); ++line) {
    const float* const values = tile.truth + tile.offset_of(axis, line, 0);
    for (int64_t i = 0; i < tile.shape.extent[axis]; ++i) {
      least[line] = std::min(least[line], values[i * stride] * values[i * stride]);
    }
  }
  const double median = quantile(least, least, 0.5);
  return median > 0 ? tile.mean(least, axis) / median / kShortLine : 0;
}

float largest_of(const std::vector<float>& sizes) {
  const float* const end = sizes.data() + sizes.size();
  float largest = 0;
#pragma omp simd reduction(max : largest)
  for (const float* size = sizes.data(); size < end; ++size) largest = at_least(largest, *size);
  return largest;
}

// A zero has been clipped or masked, and does not make its line small.
void discount_zeros(const Tile& tile, Lines& caps) {
  const Lines counts = tile.count_where(tile.truth, [](float value) { return value != 0; });
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    for (size_t line = 0; line < caps[axis].size(); ++line) {
      caps[axis][line] *= at_least(tile.counts[axis][line], 1) / at_least(counts[axis][line], 1);
    }
  }
}

// For a tile with one axis of lines, where each element is a line of another axis. It is empty if no piece is small.
std::vector<float> caps_of_pieces(const Tile& tile, const std::vector<float>& of_rows) {
  const std::vector<float> levels = tile.pieces(kPieceOfLoneLine).levels;
  std::vector<float> caps;
  for (int64_t row = 0, piece = 0; row < tile.shape.rows(); ++row) {
    for (int64_t start = 0; start < tile.shape.extent[2]; start += kPieceOfLoneLine, ++piece) {
      const float cap = kMostToOwnLine * levels[piece];
      if (cap == 0 || cap >= of_rows[row] || may_be_residue(levels[piece], of_rows[row])) continue;
      caps.resize(tile.shape.size(), INFINITY);
      std::fill_n(&caps[row * tile.shape.pitch + start], std::min(kPieceOfLoneLine, tile.shape.extent[2] - start), cap);
    }
  }
  return caps;
}

}  // namespace

// Noise is taken to be a product of one factor for each line through an element. The axis whose lines differ most is
// divided out first, so that a massive row does not count towards the columns, whichever axis is the last.
Estimate share_noise(const Tile& tile, double allowance, bool cancels) {
  const Lines& levels = tile.levels;
  std::array<double, 3> median_sizes{}, unevenness{};
  std::vector<int> axes;
  for (int axis = tile.first_line_axis; axis < 3; ++axis) {
    median_sizes[axis] = quantile(tile.sizes[axis], tile.sizes[axis], 0.5);
    if (median_sizes[axis] > 0) unevenness[axis] = tile.mean(tile.sizes[axis], axis) / median_sizes[axis];
    if (tile.shape.extent[axis] < kShortLine) {
      unevenness[axis] = unevenness[axis] > kShortLine ? unevenness_of_short_lines(tile, axis) : 0;
    }
    axes.insert(axes.begin(), axis);
  }
  // All axes have the same mean, and medians are coarse. So ties are common, and the last bits must not decide them.
  std::ranges::stable_sort(axes, [&](int a, int b) {
    const bool is_tie = std::fabs(unevenness[a] - unevenness[b]) < kSameUnevenness * unevenness[a];
    return is_tie ? largest_of(tile.sizes[a]) > largest_of(tile.sizes[b]) : unevenness[a] > unevenness[b];
  });

  const int first = axes.front();
  const double median_level = quantile(levels[first], tile.sizes[first], 0.5);
  Lines factors, caps, divisors;
  int has_small_lines = 0;
  for (const int axis : axes) {
    const std::vector<float>& sizes = tile.sizes[axis];
    std::vector<float>& factor = factors[axis] = std::vector<float>(sizes.size());
    const std::vector<float>& level = axis == first ? levels[axis] : factor;
    double typical = 1;
    if (axis == first) {
      typical = cancels ? tile.mean(level, axis) : typical_level(tile, axis, median_level);
    } else {
      cpu::ByLine<float> sums{};
      sums[axis] = factor.data();
      cpu::tile_kernels().sum_squares(tile.shape, tile.own, arrays_of(std::as_const(divisors)), sums);
      divide(factor, tile.counts[axis]);
    }

    const auto terms = static_cast<float>(median_sizes[axis]);
    const auto small = static_cast<float>(axis == first ? typical : median_level);
    const auto is_zero = [&](size_t line) { return sizes[line] == 0 || may_be_residue(sizes[line], terms); };
    if (axis != axes.back()) divisors[axis].resize(sizes.size());
    for (size_t line = 0; line < divisors[axis].size(); ++line) {
      const float divisor = 1 / std::sqrt(level[line]);
      divisors[axis][line] = is_zero(line) ? 0 : divisor;
    }
    std::vector<float>& cap = caps[axis] = std::vector<float>(sizes.size());
    for (size_t line = 0; line < sizes.size(); ++line) {
      const float most = kMostToOwnLine * levels[axis][line];
      cap[line] = is_zero(line) || cancels ? INFINITY : most;
      has_small_lines |= cap[line] < small ? 1 : 0;
      factor[line] = at_least(level[line], static_cast<float>(typical));
    }
  }
  if (has_small_lines != 0) discount_zeros(tile, caps);
  if (axes.size() == 1 && !cancels && tile.shape.extent[2] > kPieceOfLoneLine)
    caps[1] = caps_of_pieces(tile, factors[2]);
  // An error that comes in through a factor grows with the value, so one that is over twice its lines has more.
  const double share = median_sizes[first] > 0 ? std::min(median_level / median_sizes[first], 1.0) / 4 : 0;
  return {std::move(factors), std::move(caps), share, allowance};
}

}  // namespace tolera
