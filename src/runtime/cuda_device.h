#pragma once

#include <vector>

#include "runtime/device.h"

namespace tolera::runtime {

// One for each GPU that CUDA shows; they are never destroyed. An error when there is none.
std::vector<Device*> make_cuda_devices();

std::unique_ptr<Stream> make_cuda_stream(int gpu, int label);

// On those of every GPU, since pinned memory serves them all.
void hold_on_cuda_streams(const std::shared_ptr<const void>& object);

}  // namespace tolera::runtime
