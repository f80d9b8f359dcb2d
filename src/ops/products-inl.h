// The functor of matrix products that are not of floats, which have kernels of their own. functor.h tells how this file
// is included.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

struct MultiplyAdd : ops::Functor<"matmul", 2, ops::Loop::kProduct> {
  using VectorTypes = ops::TypeList<>;
  using ScalarTypes = ops::TypeList<int32_t, int64_t, uint64_t, C64, C128>;

  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b, V sum) const {
    return ln::Add(sum, ln::Mul(a, b));
  }
};

// The signed number in 4 bits of a byte.
struct HalfOfByte : ops::ScalarFunctor<"half_of_byte", 1, ops::TypeList<int32_t>> {
  using Attributes = double;
  double lowest_bit;

  int32_t operator()(int32_t byte) const { return ((byte >> static_cast<int>(lowest_bit) & 15) ^ 8) - 8; }
};

using ProductFunctors = ops::TypeList<MultiplyAdd, HalfOfByte>;

}  // namespace tolera::TOLERA_LANES
