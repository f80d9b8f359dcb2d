// The loop driver: it cuts a step into tiles, shares them among threads and stages each for the kernel.
#pragma once

#include "cpu/kernels.h"
#include "plan/backend.h"

namespace tolera::cpu {

// Fewer elements than this are not worth another thread's while.
inline constexpr int64_t kElementsPerTask = 65536;

void run_map(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel);

// For Loop::kCount and Loop::kNoneTrue. The latter stops soon after the first element that counts.
void run_count(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel);

// The parts of a fold depend on the shape alone and are merged in order, so threads never change a result.
void run_reduce(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel);

}  // namespace tolera::cpu
