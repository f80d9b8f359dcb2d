#pragma once

#include "compare/pairing/layouts/relayout.h"

namespace tolera::pairing {

// Orders are sought in so many arrangements, which is all that a tensor of rank 3 has.
inline constexpr size_t kMostArrangementsToOrder = 6;

// Ways to turn one shape into another with as many elements. The first keeps the values in row-major order; the others
// transpose, and may also split or join axes.
std::vector<Relayout> arrangements(const Dims& from, const Dims& to);

}  // namespace tolera::pairing
