#include "cpu/kernel_lists.h"
#include "ops/scalar_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/operators/function_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/loops-inl.h"
#include "cpu/vector_math-inl.h"
#include "ops/arithmetic-inl.h"
// These need the one above.
#include "ops/activations-inl.h"
#include "ops/functions-inl.h"
#include "ops/rounding-inl.h"

namespace tolera::HWY_NAMESPACE {

std::vector<cpu::Kernel> list_function_kernels() {
  std::vector<cpu::Kernel> kernels;
  add_family(kernels, FunctionFunctors());
  add_family(kernels, RoundingFunctors());
  add_family(kernels, ActivationFunctors());
  return kernels;
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::vector<tolera::cpu::Kernel> tolera::cpu::function_kernels() { return TOLERA_FOR_TARGET(list_function_kernels)(); }
#endif
