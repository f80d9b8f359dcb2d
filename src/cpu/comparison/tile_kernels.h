// The vector loops that hold a tile's errors against those that are expected. Noise is a standard deviation.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "tolera/dtype.h"

namespace tolera::cpu {

// Rows are padded with zeros to a multiple of this many elements.
inline constexpr int64_t kTileGranule = 16;
// Sums of groups, blocks and pieces are written so many at once, so their arrays need room for as many more.
inline constexpr int kTileBatch = 4;

// A tile is scaled so that its largest truth is about kTilePeak, and its values are kept between the other two. Squares
// and their sums then fit f32, whatever the dtype.
inline constexpr double kTilePeak = 0x1p40;
inline constexpr double kLeastTileNoise = 0x1p-58;
inline constexpr double kLargestTileError = 0x1p55;
inline constexpr double kLargestScore = 0x1p50;

// A stack of boxes with three axes each, in row-major order.
struct TileShape {
  int64_t boxes = 1;
  std::array<int64_t, 3> extent{1, 1, 1};
  int64_t pitch = 0;  // the last extent, padded

  int64_t rows() const { return boxes * extent[0] * extent[1]; }
  int64_t size() const { return rows() * pitch; }
  // A line is the elements that differ only along one axis. Those along the first two axes are padded as rows are.
  int64_t line_count(int axis) const { return axis == 2 ? rows() : size() / extent[axis]; }
  // The line through the first element of a row.
  int64_t line_of(int axis, int64_t row) const {
    if (axis == 0) return (row / (extent[0] * extent[1]) * extent[1] + row % extent[1]) * pitch;
    return axis == 1 ? row / extent[1] * pitch : row;
  }
};

// For each axis, null or an array with an entry for each line along it.
template <class T>
using ByLine = std::array<T*, 3>;

// Loading may write the first three of TileArrays over those of these that are in f32. Unless the two runs are in f64,
// the scale must be a normal f32.
template <class T>
struct TileSides {
  const T* truth;
  const void* actual;
  const void* reference;  // another run; if it is null, the truth is rounded
  DType dtype;            // of those two: T's, f32, f16 or bf16
};

// One box of a tile, in f16, bf16, f32 or f64. Its rows are dense.
struct StoredRows {
  const void* data;
  DType dtype;
  std::array<int64_t, 2> strides{};
};

struct TileRange {
  double peak;   // by size
  double least;  // that is not 0
  bool is_finite;
};

// The dtype whose rounding is the noise, and the power of two that scales the tile.
struct TileFormat {
  double epsilon;
  double smallest_normal;  // scaled
  double scale;

  // The noise of one rounding of a scaled value: a step, over sqrt(12) as for any even spread.
  double per_binade() const { return epsilon * 0.28867513459481287; }
  double least_binade() const { return std::max(smallest_normal, kLeastTileNoise / epsilon); }
  float rounding_at(float value) const {
    const auto binade = std::bit_cast<float>(std::bit_cast<uint32_t>(value) & 0x7f800000);
    return static_cast<float>(std::max<double>(binade, least_binade()) * per_binade());
  }
};

// Where one side of the next tile lies, in bytes. Its rows are too short for the processor to foresee, so loading and
// scoring fetch them into the cache as they work.
struct NextTile {
  uintptr_t address = 0;
  std::array<int64_t, 3> strides{};
};

struct TileArrays {
  float* truth;
  float* error;
  float* reference_error;  // may be null if there is no reference
  float* own;      // each element's own noise: at first its reference error by size, or one rounding if that is more
  float* squares;  // of the scores; they may replace `own` or `error`
  NextTile next_truth, next_actual, next_reference;
};

// The variance that is expected of an element is allowance^2 times the largest of own^2, share * truth^2, and the
// product of its lines' factors, held to the least of their caps. A tile with one axis of lines may also have a cap
// for each element, as if along a second. Without factors, only `own` counts.
struct TileVariance {
  ByLine<const float> factors;
  ByLine<const float> caps;
  double share;
  double allowance;
};

struct TileSums {
  double truth = 0;     // all of squares, but for the last two
  double rounding = 0;  // this and the rest are 0 without a reference
  double reference_error = 0;
  double reference_times_truth = 0;
  double largest_reference_error = 0;
};

// A score is an error over its noise. A bias term is a score times the truth over the noise.
struct ScoreLines {
  ByLine<float> squares;
  ByLine<float> reference_bias;  // if this is null, no bias is summed
};

struct ScoreSums {
  double largest_square = 0;
  double variance = 0;
  double bias = 0;
  // The bias terms if each error were its own noise and pointed away from zero.
  double full_bias = 0;
  double full_bias_squares = 0;
};

// Figures for each group of neighbours that share a scale. Such a tile has no `own` and no `reference_error`.
struct TileGroups {
  int64_t count = 0;
  int64_t size = 0;
  float* errors;  // the sum of their squares
  float* truth;   // the same
  float* products;
  float* lowest;  // of the truth and 0
  float* highest;
  float* noise;  // of each element; the budget gives it
};

// For each piece of a row, over the elements whose truth is not 0.
struct PieceSums {
  float* counts;
  float* sizes;   // of the squares of the truth
  float* levels;  // and of `own`
};

// An error is gross if it is over some share of its truth.
struct GrossErrors {
  float largest;
  int64_t zeros;  // of the truth, padding included
  int64_t wrong_zeros;
};

template <class T>
struct TileLoads {
  // Of finite sides. It sums the squares of the truth and of `own` along the lines.
  TileSums (*load)(const TileShape& shape, const TileSides<T>& sides, const TileFormat& format, const TileArrays& out,
                   const ByLine<float>& sizes, const ByLine<float>& levels);
  void (*load_groups)(const TileSides<T>& sides, const TileFormat& format, const TileArrays& out,
                      const TileGroups& groups);
};

// The sums of lines that these are given must be 0.
struct TileKernels {
  // It makes a dense copy too, unless that is null.
  TileRange (*range)(const TileShape& shape, const StoredRows& rows, void* copy);
  TileLoads<float> floats;
  TileLoads<double> doubles;
  ScoreSums (*score)(const TileShape& shape, const TileArrays& tile, const TileVariance& variance,
                     const ScoreLines& sums);
  ScoreSums (*score_groups)(const TileShape& shape, const TileArrays& tile, const TileGroups& groups,
                            float* squares_of_rows);
  void (*sum_lines)(const TileShape& shape, const float* values, const ByLine<float>& sums);
  // Of the values times their lines' factors.
  void (*sum_squares)(const TileShape& shape, const float* values, const ByLine<const float>& factors,
                      const ByLine<float>& sums);
  // Each of `count` sums is of `run` neighbours, in each of the rows that start at `offsets`.
  void (*sum_blocks)(const float* values, const int64_t* offsets, int64_t rows, int64_t run, int64_t count,
                     float* sums);
  // Of one row. Its last piece overlaps the one before it.
  void (*sum_pieces)(const float* truth, const float* own, int64_t size, int64_t length, const PieceSums& sums);
  GrossErrors (*find_gross_errors)(const float* truth, const float* errors, int64_t size, float share);
  // By size.
  int64_t (*count_above)(const float* values, int64_t size, float bound);
  // These are of the figures whose size is not 0, and are 0 if there are none. A quantile is right to 3%, and of
  // under 65,536 figures.
  double (*mean)(const float* figures, const float* sizes, int64_t count);
  double (*quantile)(const float* figures, const float* sizes, int64_t count, double share);
};

const TileKernels& tile_kernels();

}  // namespace tolera::cpu
