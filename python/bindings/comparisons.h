#pragma once

#include "core/tensor_set.h"
#include "options.h"
#include "tensors.h"

namespace tolera::python {

// Two sets of tensors, and how to compare them.
struct Sides {
  TensorSet actual;
  TensorSet expected;
  DiffOptions options;
  std::vector<Tensor> memory;  // which the sets borrow
  int64_t elements = 0;        // roughly how much work they are
};

}  // namespace tolera::python
