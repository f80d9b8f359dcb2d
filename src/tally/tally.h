// What one pass over a pair of tensors, or over any part of them, has found. Tallies of parts merge.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tally/scores.h"
#include "tally/totals.h"
#include "tolera/scalar.h"

namespace tolera::tally {

// How much a pass finds out. For a verdict alone, it stops counting mismatches once it has one, and leaves out what no
// caveat needs: gap_sum and max_ratio. max_gap and max_excess are then bounds, and max_steps only tells whether the
// sides differ.
enum class Detail { kFigures, kVerdict };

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
  void merge(const Record& other) {
    if (is_beaten_by(other.value, other.at.position)) *this = other;
  }
};

// Reals are long double for its range: squares of doubles neither overflow nor vanish in it.
struct Tally : Totals<long double, long double, Record, long double> {
  static constexpr size_t kFirstMismatches = 10;

  std::vector<Sample> first;     // by position
  std::optional<Scores> scores;  // where errors were held against a budget

  // Whether a mismatch at this position would be among the first.
  bool wants_mismatch_at(int64_t position) const {
    return first.size() < kFirstMismatches || position < first.back().position;
  }
  void note_mismatch(const Sample& sample);

  // Only the sums depend on the order of merging, and only in their last digits.
  void merge(const Tally& other);
};

}  // namespace tolera::tally
