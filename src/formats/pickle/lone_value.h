#pragma once

#include <string>

#include "core/tensor_set.h"

namespace tolera::formats {

// The whole of a pickle as one value. Its digest is the one that the value would have in a checkpoint.
OtherValue other_value_of(std::string name, std::string pickled);

}  // namespace tolera::formats
