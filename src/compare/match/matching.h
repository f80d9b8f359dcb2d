// Which fingerprints of two sides are each other's nearest, beyond doubt.
#pragma once

#include <array>

#include "compare/match/fingerprint.h"

namespace tolera {

// Fingerprints that are nearer to each other than to any others, and that noise leaves no choice among.
struct MatchedGroup {
  std::array<std::vector<size_t>, 2> numbers;  // ascending
  // The rivals are copies but for rounding, so any choice gives the same verdict.
  bool are_twins = true;
};

// A fingerprint is in one match at most. All that were taken have the same length.
std::vector<MatchedGroup> match_fingerprints(const std::array<std::vector<Fingerprint>, 2>& fingerprints);

}  // namespace tolera
