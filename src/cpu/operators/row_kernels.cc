#include "cpu/kernel_lists.h"
#include "ops/scalar_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/operators/row_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/loops-inl.h"
#include "cpu/vector_math-inl.h"
#include "ops/row_parts-inl.h"
// It needs the one above.
#include "ops/normalization-inl.h"

namespace tolera::HWY_NAMESPACE {

std::vector<cpu::Kernel> list_row_kernels() {
  std::vector<cpu::Kernel> kernels;
  add_family(kernels, NormalizationFunctors());
  return kernels;
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::vector<tolera::cpu::Kernel> tolera::cpu::row_kernels() { return TOLERA_FOR_TARGET(list_row_kernels)(); }
#endif
