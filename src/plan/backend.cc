#include "plan/backend.h"

#include "runtime/trace.h"

namespace tolera::plan {

void* Bindings::address_of(const Operand& operand) const {
  switch (operand.place) {
    case Operand::Place::kArgument:
      return addresses[operand.slot];
    case Operand::Place::kWorkspace:
      return static_cast<std::byte*>(workspace) + operand.offset;
    default:
      return const_cast<std::byte*>(operand.constant.data());
  }
}

void run(const Plan& plan, const Bindings& bindings, const Backend& backend, int stream) {
  const bool traced = tracing();
  for (const Step& step : plan.steps) {
    const auto start = traced ? std::chrono::steady_clock::now() : std::chrono::steady_clock::time_point();
    backend.run(step, bindings);
    if (traced) trace_step(step, backend.engine(step), stream, start);
  }
}

}  // namespace tolera::plan
