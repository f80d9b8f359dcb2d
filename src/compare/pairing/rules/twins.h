#pragma once

#include "compare/match/matching.h"
#include "compare/pairing/links.h"

namespace tolera::pairing {

// Pairs the free tensors of each tie of twins: by layer, then by shape and name, and then in order.
void pair_twins(Links& links, const std::vector<MatchedGroup>& ties);

}  // namespace tolera::pairing
