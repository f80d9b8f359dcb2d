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
  merge_totals(*this, other);
  if (other.scores) (scores ? *scores : scores.emplace()).merge(*other.scores);
  for (const Sample& sample : other.first) {
    if (wants_mismatch_at(sample.position)) note_mismatch(sample);
  }
}

}  // namespace tolera::tally
