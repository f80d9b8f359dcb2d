// Takes the prints of tensors. NaN counts as 0, and of complex values only the real parts count.
#pragma once

#include "compare/pairing/layouts/relayout.h"
#include "compare/pairing/values/print.h"

namespace tolera::pairing {

// A tensor, seen in a layout.
struct Seen {
  const TensorSource& source;
  Relayout layout{};
};

// The relative error that a dtype or an encoding explains.
double rounding_of(const TensorSource& source);

// The values at row-major positions that depend on the number of elements alone. It reads little of a large tensor.
Print sampled_print(const Seen& tensor);
// The same size, but every element counts.
Print folded_print(const Seen& tensor);

// The same few values of each slice along an axis.
struct Slices {
  int64_t count = 0;
  int64_t width = 0;
  std::vector<float> values;

  const float* at(int64_t slice) const { return &values[slice * width]; }
};

// Any vocabulary.
inline constexpr int64_t kMostSlicesToOrder = 1 << 18;

Slices slices_of(const Seen& tensor, int axis);
// The order of the slices along the axis does not change it.
Print orderless_print(const Seen& tensor, int axis);

}  // namespace tolera::pairing
