// A driver for each primitive: it cuts a step into tiles, shares them among threads and stages each for the kernel.
// Tiles depend on the step alone, so threads never change a result.
#pragma once

#include "cpu/kernels.h"
#include "plan/backend.h"

namespace tolera::cpu {

void run_map(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel);

// For Loop::kCount and Loop::kNoneTrue. The latter stops soon after the first element that counts.
void run_count(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel);

// The parts of a fold are merged in order.
void run_reduce(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel);

void run_rows(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel);

// For Loop::kGather and Loop::kScatter. With a bad index it throws, and has written nothing.
void run_indexed(const plan::Step& step, const plan::Bindings& bindings);

void run_product(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel);
void run_scaled_product(const plan::Step& step, const plan::Bindings& bindings, const Kernel& kernel);

}  // namespace tolera::cpu
