#pragma once

#include "compare/pairing/links.h"
#include "compare/pairing/pairing.h"

namespace tolera::pairing {

// Adds the pairs that are not left out, the tensors that have no partner, and the rules by template.
void add_outcome(Links& links, Pairing& pairing);

}  // namespace tolera::pairing
