// Does a tensor's error look like rounding?
#pragma once

#include <string>

#include "compare/verdict/noise_scores.h"
#include "tolera/report.h"

namespace tolera {

struct NoiseQuestion {
  DType precision;
  double largest_truth;
  bool equal_nan;
  double slack;
  bool is_deep;  // it is one of many tensors, as in a model, where rounding piles up
};

struct Noise {
  NoiseModel model;
  NoiseFigures figures;     // but for the floor, which depends on the limits
  double noise_to_signal;   // the rel_l2 of an error as large as the noise
  double baseline_rel_l2;   // of the baseline that was used
  std::string worst_block;  // "the row at [3, 0]"
  bool leans_to_zero;
  int64_t standing_out;  // finite positions whose error is far beyond their noise
  int64_t nonfinite_mismatches;
  int64_t overflows;
  int64_t infinities_of_baseline;  // in actual, and excused only because the baseline has them too
  std::string baseline_fault;      // why the baseline was not used; empty if it was
};

// Two passes over tensors that are not empty, and two more without the baseline if that cannot be trusted.
Noise measure_noise(const RowSources& sources, const NoiseQuestion& question);

ScoreLimits score_limits(const NoiseModel& model, const NoiseQuestion& question);

// The tolerance that the errors of a typical row stay within.
Criterion tolerance_of(const Noise& noise, const NoiseQuestion& question);

}  // namespace tolera
