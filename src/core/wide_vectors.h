// For plain loops that the compiler vectorises, and whose results do not depend on the width of the vectors.
#pragma once

#include "core/environment.h"

namespace tolera {

#ifdef __x86_64__
inline bool may_use_avx2() {
  static const bool kMay = __builtin_cpu_supports("avx2") && environment_text("TOLERA_SIMD") != "baseline";
  return kMay;
}

template <class Loops>
__attribute__((target("avx2"), flatten)) void run_with_avx2(const Loops& loops) {
  loops();
}
#endif

// Compiles `loops`, with all that they call, a second time for AVX2, and runs the version that the processor allows.
template <class Loops>
__attribute__((flatten)) void with_wide_vectors(const Loops& loops) {
#ifdef __x86_64__
  if (may_use_avx2()) return run_with_avx2(loops);
#endif
  loops();
}

}  // namespace tolera
