// The vector loop behind the KL divergence of two rows of logits.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace tolera::cpu {

// Every array of a row may be read up to a multiple of this many elements.
inline constexpr int64_t kRowGranule = 16;

// Where the elements that follow a row's in its tensor are likely to be. Loops fetch them into the cache as they work.
struct Lookahead {
  uintptr_t address = 0;
  int element_size = 0;
};

struct RowValues {
  int64_t size = 0;
  const double* actual = nullptr;
  const double* expected = nullptr;
  const double* kept = nullptr;  // 0 where a mask leaves the position out; null without a mask
  std::array<Lookahead, 2> ahead{};
};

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
