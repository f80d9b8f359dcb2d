#pragma once

#include "compare/pairing/links.h"

namespace tolera::pairing {

// The pairs that are not left out, the tensors that have no partner, and the rules by template. `chosen` stand in for
// the links of `members`.
Pairing outcome_of(const Links& members, const std::vector<Link*>& chosen);

}  // namespace tolera::pairing
