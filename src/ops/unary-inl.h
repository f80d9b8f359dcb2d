// The functors of unary.h. functor.h tells how this file is included.

#include "ops/functor.h"
#include "ops/unary.h"

namespace tolera::TOLERA_LANES {

struct Unary : ops::Functor {
  static constexpr int kArity = 1;
  using Functor::Functor;
};

// An f32 root has more than twice the digits of f16 and bf16, so rounding it again is still correct rounding.
struct Sqrt : Unary {
  static constexpr const ops::OpDef& def = ops::kSqrt;
  using VectorTypes = ops::TypeList<F16, BF16, float, double>;
  using ScalarTypes = ops::TypeList<C64, C128>;
  using Unary::Unary;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Sqrt(x);
  }
};

using UnaryFunctors = ops::TypeList<Sqrt>;

}  // namespace tolera::TOLERA_LANES
