// The scalar engine: complex numbers, and whatever else has no good vector form.
#include "cpu/kernel_lists.h"
#include "cpu/target.h"
#include "ops/functor.h"
#include "ops/scalar_math.h"

#define TOLERA_LANES scalar_lanes
#include "cpu/loops-inl.h"
#include "ops/arithmetic-inl.h"
#include "ops/close_each-inl.h"
#include "ops/closeness-inl.h"
#include "ops/logic-inl.h"
#include "ops/predicates-inl.h"
#include "ops/products-inl.h"
#include "ops/reduce-inl.h"
#include "ops/unary-inl.h"
// These need some of those above.
#include "ops/activations-inl.h"
#include "ops/functions-inl.h"
#include "ops/random-inl.h"
#include "ops/rounding-inl.h"
#include "ops/scans-inl.h"

namespace tolera::cpu {

std::vector<Kernel> scalar_kernels() {
  using namespace scalar_lanes;
  std::vector<Kernel> kernels;
  add_family(kernels, ClosenessFunctors());
  add_family(kernels, UnaryFunctors());
  add_family(kernels, PredicateFunctors());
  add_family(kernels, LogicFunctors());
  add_family(kernels, ArithmeticFunctors());
  add_family(kernels, ReduceFunctors());
  add_family(kernels, StateFunctors());
  add_family(kernels, FunctionFunctors());
  add_family(kernels, RoundingFunctors());
  add_family(kernels, ActivationFunctors());
  add_family(kernels, RandomFunctors());
  add_family(kernels, ScanFunctors());
  add_family(kernels, ProductFunctors());
  add_family(kernels, ops::TypeList<IsCloseEach>());
  return kernels;
}

}  // namespace tolera::cpu
