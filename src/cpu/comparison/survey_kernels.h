// The vector loops of the report's one pass over memory. They take dense arrays whose length is a multiple of
// kMaxGranule.
#pragma once

#include <cstdint>
#include <vector>

#include "ops/exact_measures.h"
#include "tally/tally.h"

namespace tolera::cpu {

using ops::Grid;

// What a block must exceed to be worth a closer look. The first two are rounded down to the lane type.
struct SurveyLimits {
  double ratio = 0;
  double rtol = 0;
  uint64_t steps = 0;
  Grid grid;
};

// The sums are final; for the maxima that its lanes cannot settle it gives bounds. max_steps is exact if it exceeds its
// limit, and else a bound. It counts no elements and no mismatches, and no steps on the integer grid.
struct Survey : tally::Totals<double, uint64_t, tally::Unmeasured, tally::Unmeasured> {
  double gap_bound = 0;
  double excess_bound = 0;  // of gap - rtol * |expected|
  bool may_exceed_ratio = false;

  // NaN and Inf are counted only by the form that allows for them. In the other, they make a sum non-finite.
  int64_t same_infinity = 0;
  int64_t both_nan = 0;
};

struct Surveyor {
  using Loop = Survey (*)(const void* actual, const void* expected, int64_t count, const SurveyLimits& limits);

  DType lanes;  // f32 or f64
  // What the loops read. Blocks of other dtypes are converted first.
  DType actual;
  DType expected;
  Loop if_all_finite = nullptr;
  Loop for_any_values = nullptr;  // may be null
};

// A sum of squares below this may have lost digits to underflow.
template <class Lane>
inline constexpr double kSmallestSum = std::numeric_limits<Lane>::min() * 0x1p30;

// The start of two arrays, as far as they hold the same bytes and those are ordinary numbers.
struct EqualRun {
  int64_t length = 0;
  double squares = 0;
  double largest = 0;
};
using EqualRunLoop = EqualRun (*)(const void* actual, const void* expected, int64_t count);

// Of two arrays of one 16-bit float dtype; see tally/totals.h.
struct StepBalance {
  int64_t nonzero_expected;
  int64_t net_steps;
};

// A run ends at a multiple of this many blocks, or with the arrays.
inline constexpr int kBlocksPerStrip = 4;

struct SurveyKernels {
  // A lane adds up at most 256 values in f32, which keeps sums good to 1e-5.
  int64_t block_size;
  // The fastest first. A block that one cannot settle goes to the next.
  std::vector<Surveyor> (*surveyors)(DType actual, DType expected, tally::Detail detail);
  // Null on a target without vectors.
  EqualRunLoop (*equal_run)(DType dtype);
  // Of at most a block.
  StepBalance (*balance_steps)(const void* actual, const void* expected, int64_t count);
};

const SurveyKernels& survey_kernels();

}  // namespace tolera::cpu
