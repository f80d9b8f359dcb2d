// Phase two: a back end runs a plan on the addresses of the moment.
#pragma once

#include <span>
#include <string_view>

#include "plan/plan.h"

namespace tolera::plan {

struct Bindings {
  std::span<void* const> addresses;  // by slot; each points at the element whose index is all zeros
  void* workspace = nullptr;

  // A constant lives in the operand itself.
  void* address_of(const Operand& operand) const;
};

class Backend {
 public:
  virtual ~Backend() = default;
  // Which of its engines runs the step, for the trace.
  virtual std::string_view engine(const Step& step) const = 0;
  virtual void run(const Step& step, const Bindings& bindings) const = 0;
};

// Runs the steps in order; on the CPU the work is done when it returns. `stream` is only a label for the trace.
void run(const Plan& plan, const Bindings& bindings, const Backend& backend, int stream = 0);

}  // namespace tolera::plan
