// Finds the tensors of a pickle, and names each by the keys, indices and attributes that lead to it.
#pragma once

#include <functional>
#include <string>

#include "formats/pickle/pickle.h"

namespace tolera::formats {

// For a pickle that is only a part of its file.
struct PickleScope {
  std::string prefix{};  // the name of its root
  // As TensorSource::extra_kind, for all that it holds.
  std::string_view kind_of_tensors{};
  std::string_view kind_of_values{};
};

struct PickledTensor {
  std::string_view name;
  PickleValue value;
  // Not empty when `value` is no tensor but holds some in a way that cannot be named: why.
  std::string_view obstacle;
  std::string_view extra_kind;
  size_t name_bytes_inside_object = 0;
};

// For each node, whether it leads to a storage or to a function that makes tensors.
std::vector<bool> find_holders(const Pickle& pickle);

// A dict, or one of its kin from `collections`.
bool is_mapping(const Pickle& pickle, PickleValue value);

// An object that holds tensors, and is no tensor, dict or set.
bool has_members(const Pickle& pickle, const std::vector<bool>& holders, PickleValue value);

// Whether a tensor or an array of numbers lies anywhere in the pickle.
bool holds_tensors(const Pickle& pickle);

// In the pickle's own order, once for each name. The limits are checked before the first visit.
void for_each_pickled_tensor(const Pickle& pickle, const std::vector<bool>& holders, const PickleScope& scope,
                             const std::function<void(const PickledTensor&)>& visit);

}  // namespace tolera::formats
