#pragma once

#include "render/overview.h"
#include "tolera/compare.h"

namespace tolera::api {

// What `tolera show` says of a file or folder. Of the options, those count that choose and read tensors.
render::Overview show(const std::filesystem::path& path, const DiffOptions& options);

}  // namespace tolera::api
