// The functor of every matrix product. functor.h tells how this file is included.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

struct MultiplyAdd : ops::Functor<"matmul", 2, ops::Loop::kProduct> {
  using VectorTypes = ops::FloatTypes;
  using ScalarTypes = ops::TypeList<int32_t, int64_t, uint64_t, C64, C128>;

  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b, V sum) const {
    return ln::Add(sum, ln::Mul(a, b));
  }
};

using ProductFunctors = ops::TypeList<MultiplyAdd>;

}  // namespace tolera::TOLERA_LANES
