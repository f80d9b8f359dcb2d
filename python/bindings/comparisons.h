#pragma once

#include "compare/run/comparison.h"
#include "options.h"
#include "tensors.h"

namespace tolera::python {

// Two sets of tensors, and how to compare them.
struct Sides {
  TensorSet actual;
  TensorSet expected;
  FurtherSets further;
  DiffOptions options;
  std::vector<Tensor> memory;  // which the sets borrow
  int64_t elements = 0;        // roughly how much work they are
};

Report compare_sides(const Sides& sides);

}  // namespace tolera::python
