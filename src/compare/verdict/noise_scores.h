// The pass that holds each error against its noise. A score is an error in units of that noise.
#pragma once

#include <vector>

#include "compare/verdict/noise_model.h"

namespace tolera {

// Standard errors that are granted to every mean: chance exceeds them once in 16,000 tensors.
inline constexpr double kStandardErrors = 4;
// Roundings, by variance, that a row may have beyond another's before it counts as noisier.
inline constexpr double kFreeRoundings = 4;

// What is made of positions at which something is NaN or infinite.
struct Specials {
  int64_t mismatches = 0;
  int64_t overflows = 0;  // infinities where the truth is finite, but too large for the dtype
  int64_t excused_by_baseline = 0;
  int64_t baseline_nan = 0;  // where the truth has none, or the reverse
  int64_t baseline_inf = 0;  // where the truth does not overflow

  template <class T>
  static Specials at(const cpu::RowOf<T>& row, int64_t i, const cpu::Precision& precision, bool equal_nan);
  void merge(const Specials& other);
};

// Of all rows, columns and tiles.
struct WorstBlock {
  double score = 0;
  const char* kind = "row";
  int64_t row = 0;
  int64_t column = 0;

  void offer(double squares, double count, const char* block_kind, int64_t first_row, int64_t first_column);
  void merge(const WorstBlock& other);
};

// How far errors point away from zero. Those of a row often move together, so the standard errors come from rows.
struct Lean {
  double rows = 0;
  double full = 0, full_squares = 0;
  double actual = 0, actual_squares = 0, actual_times_full = 0;
  double baseline = 0, baseline_squares = 0;

  void add(const cpu::RowScores& row);
  void merge(const Lean& other);
  // Each is less what chance explains, and about 1 if all errors are as large as the noise and lean one way.
  double of_baseline() const;
  double beyond_baseline(double count, double squared_scores) const;
};

struct Scores {
  double count = 0, against_row = 0, squares = 0, largest = 0, largest_of_baseline = 0,
         standing_out = 0;                                                             // as in cpu::RowScores
  double truth = 0, noise = 0, rounding = 0, baseline_error = 0, gap_to_baseline = 0;  // sums of squares
  double baseline_faults = 0;                                                          // elements and rows
  double rows = 0, log_ratios = 0;  // of each row's error to the baseline's
  Lean lean;
  Specials specials;
  WorstBlock worst;
  std::vector<double> column_squares, column_counts;

  void merge(const Scores& other);
};

struct ScoreLimits {
  cpu::NoiseLimits elements;
  // As in `elements`, but for whole rows.
  double baseline_error;
  double shared_error;
};

Scores score_rows(const RowSources& sources, const NoiseModel& model, const ScoreLimits& limits, bool equal_nan);

}  // namespace tolera
