// A stand-in for libtolera_cuda.so with two pretended GPUs. It tests tolera's logic and says nothing about a GPU.
#pragma once

#include <functional>

#include "cuda/driver.h"

namespace tolera::cuda {

Kernels simulated_kernels();
Status queue_simulated_kernel(StreamHandle stream, std::function<void()> kernel);

}  // namespace tolera::cuda
