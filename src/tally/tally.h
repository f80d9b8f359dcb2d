// What one pass over a pair of tensors, or over any part of them, has found. Tallies of parts merge.
#pragma once

#include <cstdint>
#include <vector>

#include "tolera/scalar.h"

namespace tolera::tally {

struct Sample {
  int64_t position = 0;  // row-major, in the whole tensor
  Number actual;
  Number expected;
};

// The largest value of a figure so far. Ties go to the first position.
struct Record {
  long double value = -1;  // negative while there is none
  Sample at;

  bool exists() const { return value >= 0; }
  bool is_beaten_by(long double other, int64_t position) const {
    return other > value || (other == value && position < at.position);
  }
};

// Reals are long double for its range: squares of doubles neither overflow nor vanish in it.
struct Tally {
  static constexpr size_t kFirstMismatches = 10;

  int64_t elements = 0;
  int64_t nonfinite = 0;  // positions at which either value is NaN or infinite
  int64_t mismatches = 0;
  int64_t nonfinite_mismatches = 0;
  int64_t actual_nan = 0;
  int64_t actual_inf = 0;
  int64_t expected_nan = 0;
  int64_t expected_inf = 0;
  std::vector<Sample> first;  // by position

  // The rest covers the finite positions. The gap is |actual - expected|.
  long double gap_sum = 0;
  long double gap_squares = 0;
  long double actual_squares = 0;
  long double expected_squares = 0;
  long double products = 0;
  Record max_gap;
  Record max_ratio;  // gap / |expected|
  long double max_steps = 0;
  long double max_excess = 0;  // gap - rtol * |expected|, rounded up
  long double max_expected = 0;

  // Whether a mismatch at this position would be among the first.
  bool wants_mismatch_at(int64_t position) const {
    return first.size() < kFirstMismatches || position < first.back().position;
  }
  void note_mismatch(const Sample& sample);

  // Only the sums depend on the order of merging, and only in their last digits.
  void merge(const Tally& other);
};

}  // namespace tolera::tally
