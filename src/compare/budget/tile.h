// A box of a comparison that fits the cache. The expected error is estimated, and the error judged, tile by tile, so
// one read is enough and any process can judge a part.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "core/tensor_source.h"
#include "cpu/comparison/tile_kernels.h"

namespace tolera {

// How a tensor is cut into tiles.
struct TilePlan {
  Dims extent;
  Dims order;     // a tile holds the tensor's axes in this order
  int line_axes;  // lines run along so many of the last of those, up to three

  // By the sizes of the axes, and not by their order, so that a transposed tensor has the same tiles.
  static TilePlan symmetric(const Dims& shape);
  // Whole rows along the last axis, or pieces of them that are multiples of `block`.
  static TilePlan in_rows(const Dims& shape, int64_t block);
};

// For each axis of a tile, a figure for each line along it. It is empty for an axis without lines.
using Lines = std::array<std::vector<float>, 3>;

// They are const if the lines are.
auto arrays_of(auto& lines) {
  const auto data = [&](int axis) { return lines[axis].empty() ? nullptr : lines[axis].data(); };
  return std::array{data(0), data(1), data(2)};
}

// Unlike std::max, it gives no reference, which would keep a loop from being vectorised.
inline float at_least(float value, float bound) { return value > bound ? value : bound; }

// For a condition that is seldom true. It is first counted, which is a vector loop.
void for_each_where(int64_t count, const auto& holds, const auto& visit) {
  int found = 0;
  for (int64_t i = 0; i < count; ++i) found += holds(i) ? 1 : 0;
  for (int64_t i = 0; found > 0 && i < count; ++i) {
    if (holds(i)) visit(i);
  }
}

// Turns sums into means. A count may be 0.
void divide(std::vector<float>& sums, const std::vector<float>& counts);

// Of the figures whose size is not 0, and 0 if there are none. It is right to 3%.
double quantile(const std::vector<float>& figures, const std::vector<float>& sizes, double share);

// Pieces of rows stand in for the lines across, where those are too short. These are their mean squares where the
// truth is not 0, as in a Tile. A row's last piece overlaps the one before it.
struct Pieces {
  std::vector<float> sizes;
  std::vector<float> levels;
};

// Its values are finite, and scaled by a power of two.
struct Tile : cpu::TileArrays {
  Box box;  // in the whole tensors, and in their order of axes
  cpu::TileShape shape;
  int first_line_axis = 2;
  cpu::TileFormat format{};
  double scale = 1;
  double peak = 0;
  bool has_signs = true;  // and not the moduli of complex values
  cpu::TileSums sums;
  cpu::TileGroups groups;               // if a block shares a scale
  const float* kept = nullptr;          // 1 where a position counts, if not all do
  std::vector<int64_t> unrelated_rows;  // those that a budget finds to have nothing in common with their truth
  std::vector<int64_t> wrong_elements;  // the offsets of groups that a budget finds to be scaled or shifted
  Lines counts;                         // of the positions that count: those that are finite and not masked
  Lines sizes;                          // the mean square of the truth
  Lines levels;                         // and of `own`
  // If the truth is all zero: the largest error, unscaled, and its offset.
  std::optional<std::pair<double, int64_t>> beside_zeros;

  // Of the positions that count, and the root mean square of their truth.
  double count() const { return std::reduce(counts[2].begin(), counts[2].end(), 0.0); }
  double size_of_data() const { return std::sqrt(sums.truth / count()); }

  Lines zeros() const;
  void clear(Lines& lines) const;
  // For each line, how many of these values `holds`. They are laid out like the tile.
  Lines count_where(const auto* values, const auto& holds) const {
    thread_local std::vector<float> flags;
    flags.resize(shape.size());
    std::transform(values, values + shape.size(), flags.data(), [&](auto value) { return holds(value) ? 1.0F : 0.0F; });
    Lines found = zeros();
    cpu::tile_kernels().sum_lines(shape, flags.data(), arrays_of(found));
    return found;
  }
  void divide_by_counts(Lines& sums) const;
  // To be called after a change of `own`.
  void update_levels();
  // Of the lines along an axis that hold data; 0 if there are none.
  double mean(const std::vector<float>& figures, int axis) const;
  Pieces pieces(int64_t length) const;

  int64_t line_through(int axis, int64_t offset) const {
    return shape.line_of(axis, offset / shape.pitch) + (axis < 2 ? offset % shape.pitch : 0);
  }
  // The offset of a line's element.
  int64_t offset_of(int axis, int64_t line, int64_t step) const;
};

}  // namespace tolera
