// Which prints of two sides are each other's nearest, beyond doubt.
#pragma once

#include <array>

#include "compare/pairing/values/print.h"

namespace tolera::pairing {

// Prints that are nearer to each other than to any others, and that noise leaves no choice among.
struct Match {
  std::array<std::vector<size_t>, 2> numbers;  // ascending
  // The rivals are copies but for rounding, so any choice gives the same verdict.
  bool are_twins = true;

  bool is_single() const { return numbers[0].size() == 1 && numbers[1].size() == 1; }
};

// A print is in one match at most. All have the same length.
std::vector<Match> match_prints(const std::array<std::vector<Print>, 2>& prints);

}  // namespace tolera::pairing
