// The types of a GGUF file's tensors.
#pragma once

#include "formats/encodings/codec.h"

namespace tolera::formats {

struct GgufType {
  DType dtype;
  const Codec* codec = nullptr;
};

// Refuses, by name, a type that is not decoded.
GgufType gguf_type(uint32_t number, bool has_importance_matrix = false);

}  // namespace tolera::formats
