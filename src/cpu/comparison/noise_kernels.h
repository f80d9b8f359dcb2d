// The vector loops that hold a row's error against the noise of rounding. Noise is always a standard deviation.
#pragma once

#include <cstdint>

namespace tolera::cpu {

// Every array here may be read, and every output written, up to a multiple of this many elements.
inline constexpr int64_t kRowGranule = 8;

struct RowValues {
  int64_t size = 0;
  const double* actual = nullptr;
  const double* expected = nullptr;
  const double* baseline = nullptr;  // without one, expected is rounded
  const double* kept = nullptr;      // 0 where a mask leaves the position out; null without a mask
};

// The dtype whose rounding is the noise.
struct Precision {
  double epsilon;
  double smallest_normal;
  double overflows_at;
  double scale;  // a power of two that keeps squares in range; it multiplies all that follows
};

// All four are 0 at a position that does not count, because it is masked or not finite. Elsewhere `rounding` is not.
struct NoiseRow {
  int64_t size = 0;
  double* truth = nullptr;
  double* error = nullptr;
  double* baseline_error = nullptr;
  double* rounding = nullptr;
};

// The count and the sums of squares of the positions whose truth is smaller than a limit.
struct RowSums {
  double count = 0;
  double truth = 0;
  double error = 0;
  double baseline_error = 0;
  double rounding = 0;
  double peak = 0;  // the largest truth, by size
};

// What is known of a row as a whole.
struct RowLevel {
  double noise;
  double size;
  double fill;  // values this large only fill the row, like the -1e9 of an attention mask
};

// For each column, sums of squares in units of their rows' levels.
struct ColumnSums {
  double* count;
  double* noise;
  double* baseline_error;
  double* truth;
};

struct NoiseLimits {
  double error_scale;   // the allowance for the order of a sum
  double standing_out;  // in units of noise
  // In units of size: a larger error of the baseline is no noise. The second is for one that actual shares.
  double baseline_error;
  double shared_error;
};

// A score is an error in units of its noise.
struct RowScores {
  double count = 0;
  double against_row = 0;  // the sum of squared errors in units of the row's noise
  double squares = 0;
  double largest = 0;
  double largest_of_baseline = 0;
  double standing_out = 0;
  double baseline_faults = 0;
  double gap_to_baseline = 0;  // the sum of squares of actual - baseline
  // Sums of scores, signed so that away from zero is positive, and their size if every error leaned the same way.
  double lean = 0;
  double baseline_lean = 0;
  double full_lean = 0;
};

// How much noisier, and how much larger, each column is than its rows.
struct ColumnLevels {
  const double* noise;
  const double* size;
};

// Each position's squared score and 1 are added to these.
struct ColumnScores {
  double* squares;
  double* count;
};

struct NoiseKernels {
  // Returns whether every value that the mask keeps is finite.
  bool (*prepare)(const RowValues& values, const Precision& precision, const NoiseRow& row);
  RowSums (*sum)(const NoiseRow& row, double limit);
  void (*add_to_columns)(const NoiseRow& row, const RowLevel& level, const ColumnSums& columns);
  RowScores (*score)(const NoiseRow& row, const RowLevel& level, const ColumnLevels& columns, const NoiseLimits& limits,
                     const ColumnScores& out);
};

const NoiseKernels& noise_kernels();

}  // namespace tolera::cpu
