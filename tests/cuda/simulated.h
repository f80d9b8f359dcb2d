// A stand-in for libtolera_cuda.so with two pretended GPUs. It tests tolera's logic and says nothing about a GPU.
#pragma once

#include <functional>

#include "cuda/driver.h"

namespace tolera::cuda {

Kernels simulated_kernels();
// `run_block` is called with the number of each block.
Status queue_simulated_kernel(StreamHandle stream, int blocks, std::function<void(int)> run_block);

}  // namespace tolera::cuda
