// Include this in place of hwy/foreach_target.h, after defining HWY_TARGET_INCLUDE as the name of the source file:
// the rest of that file is then compiled once per target. It has no include guard for that reason.

// Headers that lane code needs come first, so that they are compiled once and for no particular target.
#include <algorithm>
#include <span>

#include "core/elements.h"
#include "cpu/kernels.h"
#include "cpu/target.h"
#include "ops/exact.h"
#include "ops/functor.h"

#ifndef TOLERA_FOR_TARGET
#include <hwy/detect_compiler_arch.h>
// Only the baseline, AVX2 and AVX-512, to bound the build. Highway's bits run from the best target up.
#if HWY_ARCH_X86
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | HWY_SSE4 | HWY_SSSE3)
#else
// NEON, even where the flags allow SVE: its vectors have no size, so lane code could not keep them in structs or
// arrays.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_COMPILE_ONLY_STATIC
#endif
#define TOLERA_LANES HWY_NAMESPACE
// The version of `function` for cpu::target().
#define TOLERA_FOR_TARGET(function)                                 \
  ::tolera::cpu::best_of<decltype(&HWY_STATIC_DISPATCH(function))>( \
      &HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function))
#endif

// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/cache_control.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
#include "cpu/vector_lanes-inl.h"
HWY_AFTER_NAMESPACE();
