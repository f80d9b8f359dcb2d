#pragma once

#include <utility>

#include "compare/run/comparison.h"
#include "tolera/compare.h"

namespace tolera::api {

// Refuses a baseline that is the file or folder `actual`.
void check_baseline_path(const std::filesystem::path& actual, const DiffOptions& options);

// One side of a diff. What cannot be read is an error, unless the options leave it out.
TensorSet open_side(const std::filesystem::path& path, const DiffOptions& options);

// Both sides, with one error for all that cannot be read.
std::pair<TensorSet, TensorSet> open_sides(const std::filesystem::path& actual, const std::filesystem::path& expected,
                                           const DiffOptions& options);

// `side` names the views in errors. Flat ones are seen in `shape`, unless that is empty.
TensorSet set_of(const std::vector<NamedView>& views, std::string_view side, const Dims& shape);

// The baseline, the mask and the map, where the options give a path or views for them.
FurtherSets open_further(const DiffOptions& options);

}  // namespace tolera::api
