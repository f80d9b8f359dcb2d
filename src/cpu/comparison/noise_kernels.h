// The vector loops that hold a row's error against the noise of rounding. Noise is always a standard deviation.
// T is the type of their lanes: double, or float where Note [Noise in f32] allows it.
#pragma once

#include <array>
#include <cstdint>

namespace tolera::cpu {

// Every array here may be read, and every output written, up to a multiple of this many elements.
inline constexpr int64_t kRowGranule = 16;

// Where the elements that follow a row's in its tensor are likely to be. Loops fetch them into the cache as they work.
struct Lookahead {
  uintptr_t address = 0;
  int element_size = 0;
};

template <class T>
struct RowOf {
  int64_t size = 0;
  const T* actual = nullptr;
  const T* expected = nullptr;
  const T* baseline = nullptr;  // without one, expected is rounded
  const T* kept = nullptr;      // 0 where a mask leaves the position out; null without a mask
  std::array<Lookahead, 3> ahead{};
};
using RowValues = RowOf<double>;

// The dtype whose rounding is the noise.
struct Precision {
  double epsilon;
  double smallest_normal;
  double overflows_at;
  double scale;  // a power of two that keeps squares in range; it multiplies all that follows. 1 in f32
};

// A position counts unless it is masked or not finite.
template <class T>
struct NoiseRow {
  RowOf<T> values;
  Precision precision;
  bool is_plain = false;  // every position counts and none only fills the row, which spares the loops their masks
};

// The count and the sums of squares of the positions whose truth is smaller than a limit.
struct RowSums {
  double count = 0;
  double truth = 0;
  double error = 0;
  double baseline_error = 0;
  double rounding = 0;
  // Of all positions, whatever the limit.
  double peak = 0;         // the largest truth, by size
  double least = 0;        // in f32, the smallest that is not 0
  bool all_finite = true;  // of those that the mask keeps
};

// What is known of a row as a whole.
struct RowLevel {
  double noise;
  double size;
  double fill;  // values this large only fill the row, like the -1e9 of an attention mask
};

// For each column, sums of squares in units of their rows' levels.
template <class T>
struct ColumnSums {
  T* count;  // may be null
  T* noise;
  T* baseline_error;
  T* truth;
};

struct NoiseLimits {
  double error_scale;   // the allowance for the order of a sum
  double standing_out;  // in units of noise
  // In units of size: a larger error of the baseline is no noise. The second is for one that actual shares.
  double baseline_error;
  double shared_error;
  double baseline_peak = 0;  // the baseline's largest score so far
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
template <class T>
struct ColumnLevels {
  const T* noise;
  const T* size;
};

// Each position's squared score and 1 are added to these.
template <class T>
struct ColumnScores {
  T* squares;
  T* count;  // may be null
};

template <class T>
struct NoiseKernels {
  // A row that is only presumed plain gets no limit, and is not if all_finite comes out false.
  RowSums (*sum)(const NoiseRow<T>& row, double limit);
  void (*add_to_columns)(const NoiseRow<T>& row, const RowLevel& level, const ColumnSums<T>& columns);
  RowScores (*score)(const NoiseRow<T>& row, const RowLevel& level, const ColumnLevels<T>& columns,
                     const NoiseLimits& limits, const ColumnScores<T>& out);
};

template <class T>
const NoiseKernels<T>& noise_kernels();

}  // namespace tolera::cpu
