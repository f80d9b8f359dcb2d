// The functions of the lane vocabulary, for one element at a time. Floats go through f64: that keeps them within an
// ulp on every library, and gives a GPU one copy of each function.
#pragma once

#include "ops/library_functions.h"
#include "ops/scalar_lanes.h"

namespace tolera::ops::in_f64 {

#define TOLERA_IN_F64(Name, name) \
  TOLERA_OUT_OF_LINE double Name(double x) { return std::name(x); }
TOLERA_LIBRARY_FUNCTIONS(TOLERA_IN_F64)
#undef TOLERA_IN_F64

TOLERA_OUT_OF_LINE double Atan2(double y, double x) { return std::atan2(y, x); }
TOLERA_OUT_OF_LINE double Pow(double x, double y) { return std::pow(x, y); }
TOLERA_OUT_OF_LINE double Fmod(double x, double y) { return std::fmod(x, y); }
TOLERA_OUT_OF_LINE double NormalTail(double x) { return std::isinf(x) ? 0 : x * (0.5 * std::erfc(x * M_SQRT1_2)); }

}  // namespace tolera::ops::in_f64

namespace tolera::scalar_lanes::ln {

#define TOLERA_ON_ELEMENTS(Name, name)           \
  template <class V>                             \
  TOLERA_ELEMENT V Name(V x) {                   \
    return static_cast<V>(ops::in_f64::Name(x)); \
  }
TOLERA_LIBRARY_FUNCTIONS(TOLERA_ON_ELEMENTS)
// x times the chance that a standard normal value exceeds x, for x >= 0.
TOLERA_ON_ELEMENTS(NormalTail, )
#undef TOLERA_ON_ELEMENTS

// clang-format off
template <class V> TOLERA_ELEMENT V Atan2(V y, V x) { return static_cast<V>(ops::in_f64::Atan2(y, x)); }
template <class V> TOLERA_ELEMENT V Pow(V x, V y) { return static_cast<V>(ops::in_f64::Pow(x, y)); }
template <class V> TOLERA_ELEMENT V Floor(V x) { return std::floor(x); }
template <class V> TOLERA_ELEMENT V Ceil(V x) { return std::ceil(x); }
template <class V> TOLERA_ELEMENT V Trunc(V x) { return std::trunc(x); }
// Ties go to even.
template <class V> TOLERA_ELEMENT V Round(V x) { return std::rint(x); }
template <class V> TOLERA_ELEMENT V CopySign(V size, V sign) { return std::copysign(size, sign); }
// clang-format on

}  // namespace tolera::scalar_lanes::ln
