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

// `leaves` is a File, or has a name and a tensor or an OtherValue for each value of one side.
TensorSet import_side(nb::handle leaves, std::string_view side, Sides& sides);

Report compare_sides(const Sides& sides);

}  // namespace tolera::python
