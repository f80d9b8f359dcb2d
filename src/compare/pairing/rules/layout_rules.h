// The tensors of a template have one layout.
#pragma once

#include "compare/pairing/links.h"
#include "tolera/report.h"

namespace tolera::pairing {

// Gives each link the layout of its template. Where it agrees only in another, that is a departure. Tensors that are
// merely numbered, and have no layout in common, keep their own and give a caveat.
void choose_layouts(Links& links, std::vector<Caveat>& caveats);

}  // namespace tolera::pairing
