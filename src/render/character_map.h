#pragma once

#include <string>
#include <vector>

#include "render/terminal.h"
#include "tolera/report.h"

namespace tolera::render {

// Where a tensor's mismatches lie, drawn small with indices along the edges. Empty when a picture would say nothing.
std::vector<std::string> character_map(const TensorReport& tensor, Painter paint);

}  // namespace tolera::render
