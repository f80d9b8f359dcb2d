#pragma once

#include <cstdint>
#include <string_view>

namespace tolera::cpu {

enum class Target { kBaseline, kAvx2, kAvx512 };

// The best that the processor has, capped by TOLERA_SIMD. On Arm the baseline is NEON, and there is no other.
Target target();

// "baseline", "avx2", "avx512" or "neon".
std::string_view simd_target();

// How far ahead of itself a kernel reads, to keep memory busy while it computes.
extern const int64_t kPrefetchBytes;

// A version is null where it was not compiled.
template <class Function>
Function best_of(Function baseline, Function avx2, Function avx512) {
  if (avx512 != nullptr && target() >= Target::kAvx512) return avx512;
  return avx2 != nullptr && target() >= Target::kAvx2 ? avx2 : baseline;
}

}  // namespace tolera::cpu
