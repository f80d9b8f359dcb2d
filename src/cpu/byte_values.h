// The values of a float dtype of 8 bits, by bit pattern.
#pragma once

#include <array>

#include "core/elements.h"

namespace tolera::cpu {

template <class Float8>
const std::array<float, 256>& values_of() {
  static const auto table = [] {
    std::array<float, 256> values{};
    for (int bits = 0; bits < 256; ++bits) values[bits] = widen(Float8{static_cast<uint8_t>(bits)});
    return values;
  }();
  return table;
}

}  // namespace tolera::cpu
