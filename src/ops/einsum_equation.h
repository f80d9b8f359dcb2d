// The equation of an Einstein summation, held against its operands.
#pragma once

#include <vector>

#include "ops/call.h"

namespace tolera::ops {

// Letters, and the axes under "...", are numbered as labels.
struct Equation {
  std::vector<Dims> operands;  // the label of each axis
  Dims result;
  Dims sizes;  // by label

  // From the call's first attribute and its inputs.
  explicit Equation(const Call& call);
};

}  // namespace tolera::ops
