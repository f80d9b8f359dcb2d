#pragma once

#include "core/tensor_source.h"

namespace tolera::cuda {

// A tensor on a GPU. Opening it gives a reader that copies each box to the host, which only diagnosis and a partner on
// the CPU need.
TensorSource source_of(std::string name, const GpuView& tensor);

}  // namespace tolera::cuda
