// Phase two as every front end runs it: with the overlap guard, a workspace and the trace.
#pragma once

#include <memory>
#include <vector>

#include "cuda/gpu.h"
#include "plan/backend.h"

namespace tolera::runtime {

// A null workspace is allocated here, if one is needed. `stream` is only a label for the trace.
void run_on_cpu(const plan::Plan& plan, std::span<void* const> addresses, void* workspace = nullptr, int stream = 0);

// The same, but it only queues the work. The memory that it adds to `held` must outlive that, even if it throws.
void queue_on_gpu(const plan::Plan& plan, std::span<void* const> addresses, void* workspace, cuda::Queue queue,
                  std::vector<std::shared_ptr<const void>>& held, int stream = 0);

}  // namespace tolera::runtime
