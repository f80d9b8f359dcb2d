#include "cpu/operators/backend.h"

#include "core/float_mode.h"
#include "cpu/operators/driver.h"

namespace tolera::cpu {
namespace {

const Kernel& kernel_of(const plan::Step& step) {
  if (step.loop == ops::Loop::kCopy) return find_conversion(step.inputs[0].dtype, step.output.dtype);
  DTypeList inputs;
  for (const plan::Operand& input : step.inputs) inputs.push_back(input.compute);
  return find_kernel(*step.op, inputs);
}

class CpuBackend final : public plan::Backend {
 public:
  std::string_view engine(const plan::Step& step) const override { return kernel_of(step).engine; }

  void run(const plan::Step& step, const plan::Bindings& bindings) const override {
    const IeeeFloatMode ieee;
    const Kernel& kernel = kernel_of(step);
    if (kernel.map != nullptr) return run_map(step, bindings, kernel);
    kernel.count != nullptr ? run_count(step, bindings, kernel) : run_reduce(step, bindings, kernel);
  }
};

}  // namespace

const plan::Backend& backend() {
  static const auto* const instance = new CpuBackend;
  return *instance;
}

}  // namespace tolera::cpu
