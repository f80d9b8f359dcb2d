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

// For each node, whether it leads to a storage or to a function that makes tensors.
std::vector<bool> find_holders(const Pickle& pickle);

// A dict, or one of its kin from `collections`.
bool is_mapping(const Pickle& pickle, PickleValue value);

// Whether a tensor or an array of numbers lies anywhere in the pickle.
bool holds_tensors(const Pickle& pickle);

// In the pickle's own order, once for each name. The limits are checked before the first visit.
void for_each_pickled_tensor(const Pickle& pickle, const std::vector<bool>& holders,
                             const std::function<void(const PickledTensor&)>& visit);

}  // namespace tolera::formats
