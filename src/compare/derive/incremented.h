#pragma once

#include "core/tensor_source.h"

namespace tolera {

// source + 1, in f32.
TensorSource incremented(const TensorSource& source);

}  // namespace tolera
