// The functors of rounding.h. functor.h tells how this file is included.

#include "ops/functor.h"
#include "ops/scalar_math.h"

namespace tolera::TOLERA_LANES {

#define TOLERA_ROUNDING(Name, name)           \
  struct Name : ops::FloatFunctor<#name, 1> { \
    using ScalarTypes = ops::WholeTypes;      \
    template <class V>                        \
    TOLERA_ELEMENT V operator()(V x) const {  \
      if constexpr (std::is_integral_v<V>) {  \
        return x;                             \
      } else {                                \
        return ln::Name(x);                   \
      }                                       \
    }                                         \
  };
TOLERA_ROUNDING(Floor, floor)
TOLERA_ROUNDING(Ceil, ceil)
TOLERA_ROUNDING(Trunc, trunc)
#undef TOLERA_ROUNDING

struct Round : ops::FloatFunctor<"round", 1> {
  using ScalarTypes = ops::WholeTypes;
  using Attributes = int64_t;

  // The largest power of ten that 64 bits hold.
  static constexpr int kMostWholeDigits = 19;

  int64_t decimals;
  double scale;

  TOLERA_ELEMENT explicit Round(int64_t decimals)
      : decimals(decimals), scale(decimals == 0 ? 1 : ops::in_f64::Pow(10, std::fabs(static_cast<double>(decimals)))) {}

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    if constexpr (std::is_integral_v<V>) {
      return rounded_whole(x);
    } else {
      if (decimals == 0) return ln::Round(x);
      const V factor = ln::Splat<V>(scale);
      const V whole = ln::Round(decimals > 0 ? ln::Mul(x, factor) : ln::Div(x, factor));
      const V back = decimals > 0 ? ln::Div(whole, factor) : ln::Mul(whole, factor);
      // The factor may be infinite.
      return ln::Select(ln::IsFinite(whole), ln::Select(ln::Eq(whole, ln::Splat<V>(0)), whole, back), x);
    }
  }

  template <class T>
  TOLERA_ELEMENT T rounded_whole(T x) const {
    if (decimals >= 0) return x;
    if (decimals < -kMostWholeDigits) return 0;
    uint64_t unit = 1;
    for (int64_t digit = decimals; digit < 0; ++digit) unit *= 10;
    const bool is_negative = ln::Lt(x, T{0});
    const uint64_t size = is_negative ? 0 - static_cast<uint64_t>(x) : x;
    const uint64_t rest = size % unit;
    const bool goes_up = rest > unit / 2 || (rest == unit / 2 && size / unit % 2 != 0);
    const uint64_t rounded = size - rest + (goes_up ? unit : 0);
    return static_cast<T>(is_negative ? 0 - rounded : rounded);
  }
};

struct Sign : ops::Functor<"sign", 1> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT V operator()(V x) const {
    const V zero = ln::Splat<V>(0);
    const V unsigned_result = ln::Select(ln::IsNaN(x), x, zero);
    return ln::Select(ln::Lt(zero, x), ln::Splat<V>(1), ln::Select(ln::Lt(x, zero), ln::Splat<V>(-1), unsigned_result));
  }
};

struct Signbit : ops::FloatFunctor<"signbit", 1> {
  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::Lt(ln::CopySign(ln::Splat<V>(1), x), ln::Splat<V>(0));
  }
};

// The remainder with the sign of `a`. The processor would trap on the two divisors that are set apart.
template <class T>
TOLERA_ELEMENT T remainder_of(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(ops::in_f64::Fmod(a, b));
  } else {
    return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? 0 : a % b;
  }
}

template <class T>
TOLERA_ELEMENT bool is_against(T remainder, T divisor) {
  return remainder != 0 && ln::Lt(remainder, T{0}) != ln::Lt(divisor, T{0});
}

struct Fmod : ops::ScalarFunctor<"fmod", 2, ops::RealTypes> {
  template <class T>
  TOLERA_ELEMENT T operator()(T a, T b) const {
    return remainder_of(a, b);
  }
};

struct Remainder : ops::ScalarFunctor<"remainder", 2, ops::RealTypes> {
  template <class T>
  TOLERA_ELEMENT T operator()(T a, T b) const {
    const T remainder = remainder_of(a, b);
    if constexpr (std::is_floating_point_v<T>) {
      if (remainder == 0) return std::copysign(remainder, b);
    }
    return is_against(remainder, b) ? remainder + b : remainder;
  }
};

struct TruncDivide : ops::ScalarFunctor<"trunc_divide", 2, ops::RealTypes> {
  template <class T>
  TOLERA_ELEMENT T operator()(T a, T b) const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::trunc(a / b);
    } else {
      if (b == 0) return 0;
      return std::is_signed_v<T> && b == static_cast<T>(-1) ? ln::Neg(a) : a / b;
    }
  }
};

struct FloorDivide : ops::ScalarFunctor<"floor_divide", 2, ops::RealTypes> {
  template <class T>
  TOLERA_ELEMENT T operator()(T a, T b) const {
    const T remainder = remainder_of(a, b);
    const T down = is_against(remainder, b) ? 1 : 0;
    if constexpr (std::is_floating_point_v<T>) {
      if (b == 0) return a / b;
      // By way of the remainder, which is exact: a / b may round up to a whole number.
      const double whole = std::rint((double{a} - remainder) / b) - down;
      return whole == 0 ? std::copysign(T{0}, a / b) : static_cast<T>(whole);
    } else {
      return TruncDivide()(a, b) - down;
    }
  }
};

struct Gcd : ops::ScalarFunctor<"gcd", 2, ops::WholeTypes> {
  template <class T>
  TOLERA_ELEMENT T operator()(T a, T b) const {
    while (b != 0) {
      const T remainder = remainder_of(a, b);
      a = b;
      b = remainder;
    }
    return ln::Abs(a);
  }
};

using RoundingFunctors =
    ops::TypeList<Floor, Ceil, Trunc, Round, Sign, Signbit, Fmod, Remainder, TruncDivide, FloorDivide, Gcd>;

}  // namespace tolera::TOLERA_LANES
