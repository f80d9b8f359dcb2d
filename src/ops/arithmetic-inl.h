// The functors of arithmetic.h. functor.h tells how this file is included.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

// alpha * x, except that a complex x is left alone when alpha is 1: the zero in 1+0j would turn an infinity into NaN.
template <class V>
TOLERA_ELEMENT V times_alpha(V x, V alpha) {
  if constexpr (kIsComplex<V>) {
    if (ln::Eq(alpha, ln::Splat<V>(1))) return x;
  }
  return ln::Mul(alpha, x);
}

struct Add : ops::Functor<"add", 3> {
  using ScalarTypes = ops::OtherNumbers;

  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b, V alpha) const {
    return ln::Add(a, times_alpha(b, alpha));
  }
};

struct Sub : ops::Functor<"sub", 3> {
  using ScalarTypes = ops::OtherNumbers;

  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b, V alpha) const {
    return ln::Sub(a, times_alpha(b, alpha));
  }
};

struct Mul : ops::Functor<"mul", 2> {
  using ScalarTypes = ops::OtherNumbers;

  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b) const {
    return ln::Mul(a, b);
  }
};

struct Div : ops::Functor<"div", 2> {
  using VectorTypes = ops::FloatTypes;
  using ScalarTypes = ops::ComplexTypes;

  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b) const {
    return ln::Div(a, b);
  }
};

struct Maximum : ops::Functor<"maximum", 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b) const {
    return ln::Select(ln::Or(ln::Lt(a, b), ln::IsNaN(b)), b, a);
  }
};

struct Minimum : ops::Functor<"minimum", 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b) const {
    return ln::Select(ln::Or(ln::Lt(b, a), ln::IsNaN(b)), b, a);
  }
};

using ArithmeticFunctors = ops::TypeList<Add, Sub, Mul, Div, Maximum, Minimum>;

}  // namespace tolera::TOLERA_LANES
