#pragma once

#include "core/tensor_set.h"
#include "tolera/compare.h"

namespace tolera::api {

// One side of a diff. What cannot be read is an error, unless the options skip it.
TensorSet open_side(const std::filesystem::path& path, const DiffOptions& options);

}  // namespace tolera::api
