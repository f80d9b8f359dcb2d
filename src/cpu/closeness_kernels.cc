#include "cpu/kernel_lists.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/closeness_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/loops-inl.h"
#include "ops/closeness-inl.h"

namespace tolera::HWY_NAMESPACE {

std::vector<cpu::Kernel> list_closeness_kernels() {
  std::vector<cpu::Kernel> kernels;
  add_family(kernels, ClosenessFunctors());
  return kernels;
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::vector<tolera::cpu::Kernel> tolera::cpu::closeness_kernels() {
  return TOLERA_FOR_TARGET(list_closeness_kernels)();
}
#endif
