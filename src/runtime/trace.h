// What the log and the Chrome trace say about calls and steps. TOLERA_TRACE names the trace's file.
#pragma once

#include <chrono>
#include <span>
#include <string>

#include "plan/plan.h"

namespace tolera::plan {

// "self=f32[2, 3], rtol=1e-05"
std::string describe_arguments(const ops::OpDef& op, std::span<const ops::Argument> arguments);

// The first call creates the file, and throws if it cannot.
bool tracing();

// Ends the step now. Stream 0 is the caller's own thread.
void trace_step(const Step& step, std::string_view engine, int stream, std::chrono::steady_clock::time_point start);

}  // namespace tolera::plan
