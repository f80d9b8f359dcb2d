#pragma once

#include "compare/match/matching.h"
#include "compare/pairing/links.h"

namespace tolera::pairing {

// Joins the free tensors that are each other's nearest beyond doubt: as they lie, or else transposed, or else reordered
// along an axis. Returns the ties: tensors whose values leave a choice.
std::vector<MatchedGroup> pair_by_values(Links& links);

}  // namespace tolera::pairing
