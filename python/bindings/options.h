#pragma once

#include "module.h"
#include "tolera/compare.h"

namespace tolera::python {

// From the keyword arguments of compare, assert_close and diff. One that is None keeps its default.
DiffOptions options_from(const nb::dict& keywords);

}  // namespace tolera::python
