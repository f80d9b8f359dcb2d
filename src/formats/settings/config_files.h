#pragma once

#include <filesystem>

#include "core/tensor_set.h"

namespace tolera::formats {

// The files beside a checkpoint that may say how its weights are quantised. Nothing is read until it is asked for.
ConfigSource config_beside(const std::filesystem::path& checkpoint, std::string prefix = {});

}  // namespace tolera::formats
