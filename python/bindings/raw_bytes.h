#pragma once

#include "core/tensor_source.h"
#include "module.h"

namespace tolera::python {

// A dense copy, as a tensor of the same kind as `like`.
nb::object copy_like(const TensorSource& source, nb::handle like);

}  // namespace tolera::python
