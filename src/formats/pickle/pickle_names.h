// Finds the tensors of a pickle, and names each by the keys and indices that lead to it.
#pragma once

#include <functional>
#include <string>

#include "formats/pickle/pickle.h"

namespace tolera::formats {

struct PickledTensor {
  std::string_view name;
  PickleValue value;
  // Not empty when `value` is no tensor but holds some in a way that cannot be named: why.
  std::string_view obstacle;
};

// Whether a tensor or an array of numbers lies anywhere in the pickle.
bool holds_tensors(const Pickle& pickle);

// In the pickle's own order, once for each name. The limits are checked before the first visit.
void for_each_pickled_tensor(const Pickle& pickle, const std::function<void(const PickledTensor&)>& visit);

}  // namespace tolera::formats
