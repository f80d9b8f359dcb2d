// Values of fewer than 8 bits that have no scale. They are packed from the lowest bit of the first byte up.
#pragma once

#include "formats/encodings/codec.h"

namespace tolera::formats {

// These decode to i8 and u8.
extern const Codec kI2, kU2, kI4, kU4;
// These decode to f32. F4 is E2M1.
extern const Codec kF4, kF6E2M3, kF6E3M2;

// Null for any other name.
const Codec* sub_byte_codec(std::string_view name);

// For a dtype of the package ml_dtypes, such as "int4", which gives each value a byte. Null for any other name.
const Codec* ml_dtypes_codec(std::string_view name);

}  // namespace tolera::formats
