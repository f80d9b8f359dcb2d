// The rows of a report that a link leads to. A join is compared piece by piece, under the names of actual.
#pragma once

#include "compare/pairing/links.h"
#include "compare/pairing/pairing.h"

namespace tolera::pairing {

struct Row {
  size_t place;  // the number of its tensor in its side
  Pair pair;
};

// What a link does to expected, as a rule shows it. Empty if nothing.
std::string steps_of(const Links& links, const Link& link);

// Adds a row for each piece, and counts those that are left out in `pairing`, which also keeps the derived tensors.
void add_rows(const Links& links, const Link& link, std::vector<Row>& rows, Pairing& pairing);

}  // namespace tolera::pairing
