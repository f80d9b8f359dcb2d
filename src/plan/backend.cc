#include "plan/backend.h"

namespace tolera::plan {

void* Bindings::address_of(const Operand& operand) const {
  switch (operand.place) {
    case Place::kArgument:
      return static_cast<std::byte*>(addresses[operand.slot]) + operand.offset;
    case Place::kWorkspace:
      return static_cast<std::byte*>(workspace) + operand.offset;
    case Place::kConstant:
      return const_cast<std::byte*>(operand.constant.data());
    case Place::kPosition:
    case Place::kNowhere:
      break;
  }
  return nullptr;
}

void require_support(const Plan& plan, const Backend& backend, std::string_view op) {
  for (const Step& step : plan.steps) {
    if (backend.supports(step)) continue;
    fail(ErrorKind::kType, "{}: there is no {} kernel for {}", op, backend.name(), step.inputs[0].compute);
  }
}

ops::DTypeList compute_dtypes(const Step& step) {
  ops::DTypeList dtypes;
  for (const Operand& input : step.inputs) dtypes.push_back(input.compute);
  return dtypes;
}

void run(const Plan& plan, const Bindings& bindings, const Backend& backend) {
  for (const Step& step : plan.steps) backend.run(step, bindings);
}

}  // namespace tolera::plan
