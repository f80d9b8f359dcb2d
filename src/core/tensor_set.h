#pragma once

#include <string>
#include <vector>

#include "core/tensor_source.h"

namespace tolera {

// All the tensors of one side, in the order in which reports list them.
struct TensorSet {
  std::vector<TensorSource> tensors;
  std::vector<std::string> passed_over;  // files that are known to hold no tensors
  bool keeps_order = true;               // the order is the writer's, and does not just come from sorting names
};

}  // namespace tolera
