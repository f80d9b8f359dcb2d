// The functors of unary.h. functor.h tells how this file is included.

#include "ops/functor.h"
#include "ops/unary.h"

namespace tolera::TOLERA_LANES {

// An f32 root has more than twice the digits of f16 and bf16, so rounding it again is still correct rounding.
struct Sqrt : ops::Functor<ops::kSqrt, 1> {
  using VectorTypes = ops::TypeList<F16, BF16, float, double>;
  using ScalarTypes = ops::ComplexTypes;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Sqrt(x);
  }
};

struct Rsqrt : ops::Functor<ops::kRsqrt, 1> {
  using VectorTypes = ops::FloatTypes;
  using ScalarTypes = ops::ComplexTypes;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Div(ln::Splat<V>(1), ln::Sqrt(x));
  }
};

struct Reciprocal : ops::Functor<ops::kReciprocal, 1> {
  using VectorTypes = ops::FloatTypes;
  using ScalarTypes = ops::ComplexTypes;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Div(ln::Splat<V>(1), x);
  }
};

struct Abs : ops::Functor<ops::kAbs, 1> {
  using ScalarTypes = ops::TypeList<C64>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::Abs(x);
  }
};

struct Neg : ops::Functor<ops::kNeg, 1> {
  using ScalarTypes = ops::ComplexTypes;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Neg(x);
  }
};

struct NanToNum : ops::Functor<ops::kNanToNum, 1> {
  using VectorTypes = ops::TypeList<int32_t, int64_t, float>;
  double nan;
  double posinf;
  double neginf;

  TOLERA_ELEMENT explicit NanToNum(const ops::Attributes& attributes)
      : nan(attributes[0]), posinf(attributes[1]), neginf(attributes[2]) {}

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    if constexpr (std::is_floating_point_v<ln::LaneOf<V>>) {
      const V infinity = ln::Select(ln::Lt(x, ln::Splat<V>(0)), ln::Splat<V>(neginf), ln::Splat<V>(posinf));
      return ln::Select(ln::IsFinite(x), x, ln::Select(ln::IsNaN(x), ln::Splat<V>(nan), infinity));
    } else {
      return x;
    }
  }
};

using UnaryFunctors = ops::TypeList<Sqrt, Rsqrt, Reciprocal, Abs, Neg, NanToNum>;

}  // namespace tolera::TOLERA_LANES
