// The vector loop behind the KL divergence of two rows of logits.
#pragma once

#include <cmath>

#include "cpu/comparison/noise_kernels.h"

namespace tolera::cpu {

// Of a row, or of a piece of one.
struct LogitSums {
  struct Side {
    double top = -INFINITY;
    int64_t top_index = 0;  // the first that has it
    double powers = 0;      // the sum of exp(logit - top)
    bool is_valid = true;   // it has no NaN and no +Inf
  };

  int64_t kept = 0;
  bool is_identical = true;  // NaN equals NaN
  Side actual;
  Side expected;
  double gaps = 0;  // the sum of exp(expected - its top) * ((expected - its top) - (actual - its top))
};

LogitSums sum_logits(const RowValues& row);

}  // namespace tolera::cpu
