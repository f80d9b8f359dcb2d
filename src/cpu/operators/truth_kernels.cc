#include "cpu/kernel_lists.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/operators/truth_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/loops-inl.h"
#include "ops/closeness-inl.h"
#include "ops/logic-inl.h"
#include "ops/predicates-inl.h"

namespace tolera::HWY_NAMESPACE {

std::vector<cpu::Kernel> list_truth_kernels() {
  std::vector<cpu::Kernel> kernels;
  add_family(kernels, ClosenessFunctors());
  add_family(kernels, PredicateFunctors());
  add_family(kernels, LogicFunctors());
  return kernels;
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::vector<tolera::cpu::Kernel> tolera::cpu::truth_kernels() { return TOLERA_FOR_TARGET(list_truth_kernels)(); }
#endif
