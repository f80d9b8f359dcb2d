#include "tally/tally.h"

#include <algorithm>

namespace tolera::tally {

void Tally::note_mismatch(const Sample& sample) {
  const auto later =
      std::find_if(first.begin(), first.end(), [&](const Sample& own) { return own.position > sample.position; });
  first.insert(later, sample);
  if (first.size() > kFirstMismatches) first.pop_back();
}

void Tally::merge(const Tally& other) {
  elements += other.elements;
  nonfinite += other.nonfinite;
  mismatches += other.mismatches;
  nonfinite_mismatches += other.nonfinite_mismatches;
  actual_nan += other.actual_nan;
  actual_inf += other.actual_inf;
  expected_nan += other.expected_nan;
  expected_inf += other.expected_inf;
  for (const Sample& sample : other.first) {
    if (wants_mismatch_at(sample.position)) note_mismatch(sample);
  }

  gap_sum += other.gap_sum;
  gap_squares += other.gap_squares;
  actual_squares += other.actual_squares;
  expected_squares += other.expected_squares;
  products += other.products;
  if (max_gap.is_beaten_by(other.max_gap.value, other.max_gap.at.position)) max_gap = other.max_gap;
  if (max_ratio.is_beaten_by(other.max_ratio.value, other.max_ratio.at.position)) max_ratio = other.max_ratio;
  max_steps = std::max(max_steps, other.max_steps);
  max_excess = std::max(max_excess, other.max_excess);
  max_expected = std::max(max_expected, other.max_expected);
}

}  // namespace tolera::tally
