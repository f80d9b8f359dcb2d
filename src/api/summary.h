// What `tolera show` says of one tensor.
#pragma once

#include <optional>

#include "core/tensor_source.h"
#include "tolera/scalar.h"

namespace tolera {

struct TensorSummary {
  // Of the finite values, and for a complex tensor of their moduli. Empty when there are none.
  std::optional<Number> min;
  std::optional<Number> max;
  int64_t nan = 0;
  int64_t inf = 0;
};

TensorSummary summarize(const TensorSource& source);

}  // namespace tolera
