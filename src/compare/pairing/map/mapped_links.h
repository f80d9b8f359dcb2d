// From the rows of a map to links, and back.
#pragma once

#include "compare/pairing/links.h"
#include "compare/pairing/map/map_table.h"
#include "compare/pairing/pairing.h"

namespace tolera::pairing {

// The pairs of PairingOptions::map. A tensor of expected may be in several, as a tied one is.
std::vector<Link> links_of_map(const Links& members, const PairingOptions& options);

// Tensors go by the names that they are stored under.
std::vector<MapRow> map_rows_of(const Pairing& pairing);

}  // namespace tolera::pairing
