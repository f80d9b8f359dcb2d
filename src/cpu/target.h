#pragma once

#include <string_view>

namespace tolera::cpu {

enum class Target { kBaseline, kAvx2, kAvx512 };

// The best that the processor has, capped by TOLERA_SIMD. On Arm the baseline is NEON, and there is no other.
Target target();

// "baseline", "avx2", "avx512" or "neon".
std::string_view simd_target();

}  // namespace tolera::cpu
