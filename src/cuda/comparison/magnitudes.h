// Arithmetic with more range and digits than a double has, in place of the long double that a GPU lacks.
// Mantissas are 0, or from 1 to 2 in size.
#pragma once

#include "ops/exact_measures.h"

namespace tolera::ops {

TOLERA_OUT_OF_LINE Magnitude normalized(Magnitude x) {
  if (x.mantissa.hi == 0) return {};
  const int shift = std::ilogb(x.mantissa.hi);
  return {scale(x.mantissa, -shift), x.exponent + shift};
}

TOLERA_ELEMENT Magnitude magnitude_of(DoubleDouble x) { return normalized({x, 0}); }

TOLERA_OUT_OF_LINE Magnitude operator+(Magnitude a, Magnitude b) {
  if (a.mantissa.hi == 0) return b;
  if (b.mantissa.hi == 0) return a;
  const int exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
  return normalized({scale(a.mantissa, a.exponent - exponent) + scale(b.mantissa, b.exponent - exponent), exponent});
}

TOLERA_ELEMENT Magnitude operator-(Magnitude a, Magnitude b) {
  return a + Magnitude{{-b.mantissa.hi, -b.mantissa.lo}, b.exponent};
}

TOLERA_ELEMENT Magnitude operator*(Magnitude a, Magnitude b) {
  return normalized({a.mantissa * b.mantissa, a.exponent + b.exponent});
}

// Of two doubles, the quotient is rounded to a double, as exact_ratio's is.
TOLERA_ELEMENT Magnitude operator/(Magnitude a, Magnitude b) {
  const DoubleDouble guess{a.mantissa.hi / b.mantissa.hi};
  const bool plain = a.mantissa.lo == 0 && b.mantissa.lo == 0;
  const double rest = plain ? 0 : (a.mantissa - guess * b.mantissa).hi / b.mantissa.hi;
  return normalized({exact_sum(guess.hi, rest), a.exponent - b.exponent});
}

TOLERA_ELEMENT bool operator<(Magnitude a, Magnitude b) { return (a - b).mantissa.hi < 0; }

// To the 64 digits of a long double, so that what ties on the CPU ties here.
TOLERA_ELEMENT Magnitude shortened(Magnitude x) {
  const double unit = x.mantissa.hi == 1 && x.mantissa.lo < 0 ? 0x1p-64 : 0x1p-63;
  return {{x.mantissa.hi, std::rint(x.mantissa.lo / unit) * unit}, x.exponent};
}

}  // namespace tolera::ops
