#include "cpu/kernel_lists.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/operators/math_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/loops-inl.h"
#include "ops/arithmetic-inl.h"
#include "ops/reduce-inl.h"
#include "ops/unary-inl.h"

namespace tolera::HWY_NAMESPACE {

std::vector<cpu::Kernel> list_math_kernels() {
  std::vector<cpu::Kernel> kernels;
  add_family(kernels, UnaryFunctors());
  add_family(kernels, ArithmeticFunctors());
  add_family(kernels, ReduceFunctors());
  return kernels;
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::vector<tolera::cpu::Kernel> tolera::cpu::math_kernels() { return TOLERA_FOR_TARGET(list_math_kernels)(); }
#endif
