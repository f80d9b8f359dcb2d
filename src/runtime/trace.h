// The Chrome trace, with an event for each step. TOLERA_TRACE names its file.
#pragma once

#include <chrono>
#include <string_view>

#include "plan/plan.h"

namespace tolera::runtime {

// The first call creates the file, and throws if it cannot.
bool tracing();

// Ends the step now. Stream 0 is the caller's own thread.
void trace_step(const plan::Step& step, std::string_view engine, plan::Remark remark, int stream,
                std::chrono::steady_clock::time_point start);

}  // namespace tolera::runtime
