// A box of a comparison that fits the cache. The expected error is estimated, and the error judged, tile by tile, so
// one read is enough and any process can judge a part.
#pragma once

#include <array>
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

cpu::ByLine<float> arrays_of(Lines& lines);
cpu::ByLine<const float> arrays_of(const Lines& lines);

// Its values are finite, and scaled by a power of two.
struct Tile : cpu::TileArrays {
  cpu::TileShape shape;
  int first_line_axis = 2;
  cpu::TileFormat format{};
  double scale = 1;
  double peak = 0;
  bool has_signs = true;  // and not the moduli of complex values
  cpu::TileSums sums;
  std::array<cpu::NextTile, 3> next{};
  const float* kept = nullptr;          // 1 where a position counts, if not all do
  std::vector<int64_t> unrelated_rows;  // those that a budget finds to have nothing in common with their truth
  Lines counts;                         // of the positions that count: those that are finite and not masked
  Lines sizes;                          // the mean square of the truth
  Lines levels;                         // and of `own`

  Lines zeros() const;
  void divide_by_counts(Lines& sums) const;
  // To be called after a change of `own`.
  void update_levels();
  // Of the lines along an axis that hold data; 0 if there are none. The quantile is right to 3%.
  double quantile(const std::vector<float>& figures, int axis, double share) const;
  double mean(const std::vector<float>& figures, int axis) const;

  // The offset of a line's element.
  int64_t offset_of(int axis, int64_t line, int64_t step) const;
};

// Whether a value is what rounding in f64 leaves of a sum that should be zero, given its square and that of the terms.
// Anything smaller still is data again, since such a residue is either 0 or about a step of the terms.
template <class T>
bool may_be_residue(T square, T terms) {
  return (square < T{0x1p-88} * terms) & (square > T{0x1p-120} * terms);
}

}  // namespace tolera
