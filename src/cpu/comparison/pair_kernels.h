// The vector loops that look closer at a block of the report. They take dense arrays whose length is a multiple of
// kMaxGranule.
#pragma once

#include <cstdint>
#include <optional>

#include "ops/exact_measures.h"
#include "tolera/criterion.h"

namespace tolera::cpu {

using ops::Grid;

// Negative where there is no finite position.
struct Largest {
  double value = -1;
  int64_t index = 0;
};

// A guess at how actual came from expected: factor * expected + offset, then rounded to `dtype` if there is one.
struct ValueModel {
  double factor = 1;
  double offset = 0;
  std::optional<DType> dtype;
  bool truncates = false;
  // Noise may have moved the value this far towards actual before it was rounded.
  double noise_rtol = 0;
  double noise_atol = 0;
};

// Loops in lanes of f64, for two arrays of one dtype.
struct DoubleLoops {
  Largest (*largest_gap)(const void* actual, const void* expected, int64_t count);
  // It may pass over ratios that do not exceed `bar`.
  Largest (*largest_ratio)(const void* actual, const void* expected, int64_t count, double bar);
  Largest (*largest_excess)(const void* actual, const void* expected, int64_t count, double rtol);
  // See PairBlock::gaps. Returns the largest.
  double (*gaps)(const void* actual, const void* expected, const uint8_t* close, int64_t count, double* out);
  // Whether actual is everywhere within the tolerances of what the model predicts.
  bool (*fits)(const void* actual, const void* expected, int64_t count, const ValueModel& model,
               const Criterion& within);
};

struct PairKernels {
  // Null but for f64, f32, f16 and bf16.
  const DoubleLoops* (*double_loops)(DType stored);

  // Writes 1 where the two are at most `steps` apart on the grid, or agree in being non-finite.
  void (*mark_within_steps)(const double* actual, const double* expected, int64_t count, Grid grid, uint64_t steps,
                            bool equal_nan, uint8_t* close);
  void (*predict)(const ValueModel& model, const double* actual, const double* expected, int64_t count, double* out);

  // These two take any count. The bytes are 0 or 1, and the gaps are not NaN.
  int64_t (*count_ones)(const uint8_t* bytes, int64_t count);
  double (*largest_of)(const double* gaps, int64_t count);
};

const PairKernels& pair_kernels();

}  // namespace tolera::cpu
