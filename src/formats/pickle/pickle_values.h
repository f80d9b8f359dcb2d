// The values of a pickle that are no tensors, named as tensors are.
#pragma once

#include <vector>

#include "core/tensor_set.h"
#include "formats/pickle/pickle_names.h"

namespace tolera::formats {

// Dicts, objects and mixed lists are taken apart. `holders` comes from find_holders, and the
// pickle must have passed for_each_pickled_tensor, whose limits also bound this walk.
std::vector<OtherValue> other_values_of(const Pickle& pickle, const std::vector<bool>& holders,
                                        const PickleScope& scope);

}  // namespace tolera::formats
