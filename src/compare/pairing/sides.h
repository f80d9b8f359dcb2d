#pragma once

namespace tolera::pairing {

// Arrays of two are indexed by side.
inline constexpr int kActual = 0;
inline constexpr int kExpected = 1;
inline constexpr int kSides[] = {kActual, kExpected};

}  // namespace tolera::pairing
