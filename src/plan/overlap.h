// The overlap guard. An output may share memory with an input in any way, and still get the right values.
#pragma once

#include <memory>

#include "plan/plan.h"

namespace tolera::plan {

// A plan that first copies to its workspace whatever it would overwrite before reading it. Null if nothing is at
// risk, as when an element-wise result lies exactly on its input.
std::unique_ptr<Plan> protect_inputs(const Plan& plan, std::span<void* const> addresses);

}  // namespace tolera::plan
