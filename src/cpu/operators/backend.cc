#include "cpu/operators/backend.h"

#include "core/float_mode.h"
#include "cpu/operators/driver.h"

namespace tolera::cpu {
namespace {

using ops::Loop;

// These only move elements, in any dtype.
bool needs_functor(Loop loop) { return loop != Loop::kCopy && loop != Loop::kGather && loop != Loop::kScatter; }

const Kernel& kernel_of(const plan::Step& step) {
  if (!needs_functor(step.loop)) return find_conversion(step.inputs[0].dtype, step.output.dtype);
  return find_kernel(*step.op, plan::compute_dtypes(step));
}

class CpuBackend final : public plan::Backend {
 public:
  std::string_view name() const override { return "CPU"; }

  bool supports(const plan::Step& step) const override {
    if (needs_functor(step.loop)) return kernel_for(*step.op, plan::compute_dtypes(step)) != nullptr;
    const auto is_stored = [](const plan::Operand& input) { return input.place != plan::Place::kPosition; };
    return step.loop == Loop::kCopy || std::all_of(step.inputs.begin(), step.inputs.end(), is_stored);
  }

  std::string_view engine(const plan::Step& step) const override { return kernel_of(step).engine; }

  void run(const plan::Step& step, const plan::Bindings& bindings) const override {
    const IeeeFloatMode ieee;
    switch (step.loop) {
      case Loop::kMap:
      case Loop::kCopy:
        return run_map(step, bindings, kernel_of(step));
      case Loop::kCount:
      case Loop::kNoneTrue:
        return run_count(step, bindings, kernel_of(step));
      case Loop::kReduce:
        return run_reduce(step, bindings, kernel_of(step));
      case Loop::kRows:
        return run_rows(step, bindings, kernel_of(step));
      case Loop::kGather:
      case Loop::kScatter:
        return run_indexed(step, bindings);
      case Loop::kProduct:
        return run_product(step, bindings, kernel_of(step));
      case Loop::kScaledProduct:
        return run_scaled_product(step, bindings, kernel_of(step));
    }
  }
};

}  // namespace

const plan::Backend& backend() {
  static const auto* const instance = new CpuBackend;
  return *instance;
}

}  // namespace tolera::cpu
