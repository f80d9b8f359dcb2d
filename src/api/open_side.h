#pragma once

#include <utility>

#include "core/tensor_set.h"
#include "tolera/compare.h"

namespace tolera::api {

// One side of a diff. What cannot be read is an error, unless the options leave it out.
TensorSet open_side(const std::filesystem::path& path, const DiffOptions& options);

// Both sides, with one error for all that cannot be read.
std::pair<TensorSet, TensorSet> open_sides(const std::filesystem::path& actual, const std::filesystem::path& expected,
                                           const DiffOptions& options);

}  // namespace tolera::api
