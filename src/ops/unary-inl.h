// The functors of unary.h. functor.h tells how this file is included.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

// An f32 root has more than twice the digits of f16 and bf16, so rounding it again is still correct rounding.
struct Sqrt : ops::Functor<"sqrt", 1> {
  using VectorTypes = ops::TypeList<F16, BF16, float, double>;
  using ScalarTypes = ops::ComplexTypes;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Sqrt(x);
  }
};

struct Rsqrt : ops::Functor<"rsqrt", 1> {
  using VectorTypes = ops::FloatTypes;
  using ScalarTypes = ops::ComplexTypes;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Div(ln::Splat<V>(1), ln::Sqrt(x));
  }
};

struct Reciprocal : ops::Functor<"reciprocal", 1> {
  using VectorTypes = ops::FloatTypes;
  using ScalarTypes = ops::ComplexTypes;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Div(ln::Splat<V>(1), x);
  }
};

struct Abs : ops::Functor<"abs", 1> {
  using ScalarTypes = ops::OtherNumbers;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::Abs(x);
  }
};

struct Neg : ops::Functor<"neg", 1> {
  using ScalarTypes = ops::OtherNumbers;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    return ln::Neg(x);
  }
};

struct NanToNum : ops::Functor<"nan_to_num", 1> {
  using ScalarTypes = ops::TypeList<uint64_t>;
  struct Attributes {
    double nan;
    double posinf;
    double neginf;
  } attributes;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    if constexpr (std::is_floating_point_v<ln::LaneOf<V>>) {
      const V infinity =
          ln::Select(ln::Lt(x, ln::Splat<V>(0)), ln::Splat<V>(attributes.neginf), ln::Splat<V>(attributes.posinf));
      return ln::Select(ln::IsFinite(x), x, ln::Select(ln::IsNaN(x), ln::Splat<V>(attributes.nan), infinity));
    } else {
      return x;
    }
  }
};

using UnaryFunctors = ops::TypeList<Sqrt, Rsqrt, Reciprocal, Abs, Neg, NanToNum>;

}  // namespace tolera::TOLERA_LANES
