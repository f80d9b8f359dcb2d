#pragma once

#include <string>

#include "core/tensor_set.h"

namespace tolera::formats {

// The values that a checkpoint would have, if it held this pickle under that name.
std::vector<OtherValue> values_of_pickled(std::string name, std::string pickled);

}  // namespace tolera::formats
