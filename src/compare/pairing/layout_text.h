#pragma once

#include "compare/derive/relayout.h"

namespace tolera::pairing {

// Reads what Relayout::text() writes, for a tensor of this shape. A step that is misspelt or does not fit is an error.
Relayout parse_layout(std::string_view text, Dims shape);

}  // namespace tolera::pairing
