// Whether a GPU can be given work that nobody has asked to run there.
#pragma once

#include <optional>
#include <string>

namespace tolera::cuda {

// Why not: CUDA is missing, the GPU is too old, or the kernels do not give known answers on it. They are tried once in
// a process for each GPU.
std::optional<std::string> why_unavailable(int gpu);

}  // namespace tolera::cuda
