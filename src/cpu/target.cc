#include "cpu/target.h"

#include <hwy/targets.h>

#include <algorithm>

#include "core/environment.h"

namespace tolera::cpu {
namespace {

constexpr std::string_view kNames[] = {"baseline", "avx2", "avx512"};

Target best_supported() {
  const int64_t supported = hwy::SupportedTargets();
  return (supported & HWY_AVX3) != 0   ? Target::kAvx512
         : (supported & HWY_AVX2) != 0 ? Target::kAvx2
                                       : Target::kBaseline;
}

}  // namespace

// It goes by the processor, not the target: Zen 5 does best with the longer distance, which costs Zen 3 a fifth.
const int64_t kPrefetchBytes = best_supported() == Target::kAvx512 ? 2048 : 768;

// Highway's own dispatch would do, but capping it also caps every other user of Highway in the process.
Target target() {
  static const Target chosen = [] {
    const std::optional<int> cap = environment_choice("TOLERA_SIMD", kNames);
    return cap ? std::min(best_supported(), static_cast<Target>(*cap)) : best_supported();
  }();
  return chosen;
}

std::string_view simd_target() {
  const std::string_view name = kNames[static_cast<int>(target())];
  return HWY_ARCH_ARM ? "neon" : name;
}

}  // namespace tolera::cpu
