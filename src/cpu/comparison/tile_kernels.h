// The vector loops that hold a tile's errors against those that are expected. Noise is a standard deviation.
#pragma once

#include <array>
#include <cstdint>

namespace tolera::cpu {

// Rows are padded with zeros to a multiple of this many elements.
inline constexpr int64_t kTileGranule = 16;

// A tile is scaled so that its largest truth is about kTilePeak, and its values are kept between the other two. Squares
// and their sums then fit f32, whatever the dtype.
inline constexpr double kTilePeak = 0x1p40;
inline constexpr double kLeastTileNoise = 0x1p-58;
inline constexpr double kLargestTileError = 0x1p55;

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

template <class T>
struct TileSides {
  const T* actual;
  const T* truth;
  const T* reference;  // another run; if it is null, the truth is rounded
};

struct TileRange {
  double peak;   // of the truth, by size
  double least;  // that is not 0
  bool is_finite;
};

// The dtype whose rounding is the noise, and the power of two that scales the tile.
struct TileFormat {
  double epsilon;
  double smallest_normal;  // scaled
  double scale;
};

struct TileArrays {
  float* truth;
  float* error;
  float* reference_error;
  float* rounding;  // the noise of one rounding
  float* own;       // the larger of those two, by size
  float* variance;  // of the error that is expected
};

struct TileSums {
  double truth = 0;  // all of squares, but for the last two
  double rounding = 0;
  double reference_error = 0;
  double reference_times_truth = 0;
  double largest_reference_error = 0;
};

// A score is an error over its noise. A bias term is a score times the truth over the noise.
struct ScoreArrays {
  float* squares;
  float* bias;  // this and the next are left out if it is null
  float* reference_bias;
};

struct ScoreSums {
  double largest_square = 0;
  double variance = 0;
  // The bias terms if each error were its own noise and pointed away from zero.
  double full_bias = 0;
  double full_bias_squares = 0;
  double bias_squares = 0;
};

// Of the values that share a scale.
struct GroupSums {
  float errors;  // squared
  float truth;   // squared
  float products;
  float lowest;  // of the truth
  float highest;
};

template <class T>
struct TileLoads {
  TileRange (*range)(const TileSides<T>& sides, int64_t size);
  // Of finite sides. It fills all arrays but `variance`.
  TileSums (*load)(const TileSides<T>& sides, int64_t size, const TileFormat& format, const TileArrays& out);
};

struct TileKernels {
  TileLoads<float> floats;
  TileLoads<double> doubles;
  // These three add to `sums`: the values, their squares, or the squares of the values times their lines' factors.
  void (*sum_lines)(const TileShape& shape, const float* values, const ByLine<float>& sums);
  void (*sum_squares)(const TileShape& shape, const float* values, const ByLine<float>& sums);
  void (*sum_scaled_squares)(const TileShape& shape, const float* values, const ByLine<const float>& factors,
                             const ByLine<float>& sums);
  // variance = max(own^2, share * truth^2, min(the product of the lines' factors, the least of their caps))
  void (*fill_variance)(const TileShape& shape, const ByLine<const float>& factors, const ByLine<const float>& caps,
                        double share, const TileArrays& tile);
  // `allowance` multiplies all noise.
  ScoreSums (*score)(const TileArrays& tile, int64_t size, double allowance, const ScoreArrays& out);
  int64_t (*count_above)(const float* values, int64_t size, float bound);
  // Each of `count` sums is of `run` neighbours, in each of the rows that start at `offsets`.
  void (*sum_blocks)(const float* values, const int64_t* offsets, int64_t rows, int64_t run, int64_t count,
                     float* sums);
  void (*sum_groups)(const TileArrays& tile, int64_t groups, int size, GroupSums* sums);
  // Gives each element its group's variance, and the root of that as its `own` noise.
  void (*fill_groups)(const TileArrays& tile, int64_t groups, int size, const float* variances);
};

const TileKernels& tile_kernels();

}  // namespace tolera::cpu
