// Phase two: a back end runs a plan on the addresses of the moment.
#pragma once

#include <span>
#include <string_view>

#include "plan/plan.h"

namespace tolera::plan {

struct Bindings {
  std::span<void* const> addresses;  // by slot; each points at the element whose index is all zeros
  void* workspace = nullptr;         // holds the plan's temporaries
  void* scratch = nullptr;           // for a back end that needs memory of its own within a step

  // A constant lives in the operand itself. Null for what has no memory.
  void* address_of(const Operand& operand) const;
};

class Backend {
 public:
  virtual ~Backend() = default;
  virtual std::string_view name() const = 0;
  // Asked in phase one. The other functions get only steps that it supports.
  virtual bool supports(const Step& step) const = 0;
  // Which of its engines runs the step, for the trace.
  virtual std::string_view engine(const Step& step) const = 0;
  virtual void run(const Step& step, const Bindings& bindings) const = 0;
};

// Refuses a plan that the back end cannot run. `op` is what the caller knows the operator by.
void require_support(const Plan& plan, const Backend& backend, std::string_view op);

// The dtypes in which the step's kernel is asked to take its inputs.
ops::DTypeList compute_dtypes(const Step& step);

// Runs the steps in order, just as they are. Front ends use runtime/run.h, which also guards and traces them.
void run(const Plan& plan, const Bindings& bindings, const Backend& backend);

}  // namespace tolera::plan
