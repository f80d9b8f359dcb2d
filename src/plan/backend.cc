#include "plan/backend.h"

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

void run(const Plan& plan, const Bindings& bindings, const Backend& backend) {
  for (const Step& step : plan.steps) backend.run(step, bindings);
}

}  // namespace tolera::plan
