// GGUF stores some kinds of RoPE scaling as tensors, where a config has only settings.
#pragma once

#include <optional>

#include "core/other_values.h"
#include "core/tensor_source.h"

namespace tolera::pairing {

bool is_rope_factors(std::string_view name);

// What the config says that such a tensor should hold, if it says so. It is in f16, since converters compute in f32 by
// steps that lose several bits.
std::optional<TensorSource> rope_factors_like(const TensorSource& stored, const SettingsFile& config);

}  // namespace tolera::pairing
