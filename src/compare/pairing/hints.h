// Advice on tensors that have not paired.
#pragma once

#include "core/tensor_set.h"

namespace tolera {

// Advice on a --rename, when a prefix explains why many of these names do not pair. The rule has been tried on them.
std::optional<std::string> rename_hint(const std::vector<std::string_view>& actual,
                                       const std::vector<std::string_view>& expected);

// GPTQ and its kin store codes and scales as separate tensors, which have no counterpart in a plain model.
std::optional<std::string> codes_hint(const TensorSet& actual, const TensorSet& expected);

}  // namespace tolera
