// The functors of functions.h. functor.h tells how this file is included. It needs arithmetic-inl.h before it.

#include "ops/functor.h"
#include "ops/library_functions.h"

namespace tolera::TOLERA_LANES {

#define TOLERA_FUNCTOR(Name, name)            \
  struct Name : ops::FloatFunctor<#name, 1> { \
    template <class V>                        \
    TOLERA_ELEMENT V operator()(V x) const {  \
      return ln::Name(x);                     \
    }                                         \
  };
TOLERA_LIBRARY_FUNCTIONS(TOLERA_FUNCTOR)
#undef TOLERA_FUNCTOR

struct Sinc : ops::WideFunctor<"sinc", 1> {
  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    const V pi = ln::Splat<V>(M_PI);
    // Whole turns go first, which is exact: pi times a large x is not.
    const V whole = ln::Round(x);
    const V sine = ln::Sin(ln::Mul(pi, ln::Sub(x, whole)));
    const V half = ln::Mul(whole, ln::Splat<V>(0.5));
    const V signed_sine = ln::Select(ln::Eq(half, ln::Round(half)), sine, ln::Neg(sine));
    return ln::Select(ln::Eq(x, ln::Splat<V>(0)), ln::Splat<V>(1), ln::Div(signed_sine, ln::Mul(pi, x)));
  }
};

struct Atan2 : ops::FloatFunctor<"atan2", 2> {
  template <class V>
  TOLERA_ELEMENT V operator()(V y, V x) const {
    return ln::Atan2(y, x);
  }
};

template <ops::Name kOperator, class Power>
struct LogOfSum : ops::WideFunctor<kOperator, 2> {
  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b) const {
    constexpr double kUnit = std::is_same_v<Power, Exp> ? 1 : M_LOG2E;
    // Equal infinities have no difference.
    const V gap = ln::Select(ln::Eq(a, b), ln::Splat<V>(0), ln::Abs(ln::Sub(a, b)));
    return ln::MulAdd(ln::Log1p(Power()(ln::Neg(gap))), ln::Splat<V>(kUnit), Maximum()(a, b));
  }
};

struct Pow : ops::FloatFunctor<"pow", 2> {
  using ScalarTypes = ops::WholeTypes;

  template <class V>
  TOLERA_ELEMENT V operator()(V base, V exponent) const {
    if constexpr (std::is_integral_v<V>) {
      return whole_power(base, exponent);
    } else {
      return ln::Pow(base, exponent);
    }
  }

  template <class T>
  TOLERA_ELEMENT static T whole_power(T base, T exponent) {
    if (ln::Lt(exponent, T{0}) && ln::Abs(base) != 1) return 0;
    T power = 1;
    for (auto bits = static_cast<std::make_unsigned_t<T>>(exponent); bits != 0; bits >>= 1) {
      if ((bits & 1) != 0) power = ln::Mul(power, base);
      base = ln::Mul(base, base);
    }
    return power;
  }
};

#define TOLERA_LISTED(Name, name) Name,
using FunctionFunctors = ops::TypeList<TOLERA_LIBRARY_FUNCTIONS(TOLERA_LISTED) Sinc, Atan2, LogOfSum<"logaddexp", Exp>,
                                       LogOfSum<"logaddexp2", Exp2>, Pow>;
#undef TOLERA_LISTED

}  // namespace tolera::TOLERA_LANES
