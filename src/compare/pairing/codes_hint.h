#pragma once

#include <optional>
#include <string>

#include "core/tensor_set.h"

namespace tolera {

// GPTQ and its kin store codes and scales as separate tensors, which have no counterpart in a plain model.
std::optional<std::string> codes_hint(const TensorSet& actual, const TensorSet& expected);

}  // namespace tolera
