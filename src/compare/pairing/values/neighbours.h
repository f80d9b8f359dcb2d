// The nearest prints of the other side, in time that is nearly linear in their number.
#pragma once

#include <array>

#include "compare/pairing/values/print.h"

namespace tolera::pairing {

struct Neighbour {
  double distance;
  size_t number;  // among the other side's prints

  auto operator<=>(const Neighbour&) const = default;  // NOLINT(modernize-use-nullptr): its hidden `< 0`
};

using Neighbours = std::vector<Neighbour>;

// For each print of each side, the few nearest that are within reach, the nearest first. All have the same length.
std::array<std::vector<Neighbours>, 2> find_neighbours(const std::array<std::vector<const Print*>, 2>& prints);

}  // namespace tolera::pairing
