// The closeness rule for one pair of any dtypes. It is the definition that the faster forms in closeness-inl.h agree
// with.
#pragma once

#include <cfloat>
#include <cmath>

#include "core/elements.h"

namespace tolera::ops {

// The number hi + lo, in which hi is the nearest double. It holds any 64-bit integer exactly.
struct DoubleDouble {
  double hi = 0;
  double lo = 0;
};

TOLERA_ELEMENT DoubleDouble exact_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

TOLERA_ELEMENT DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const DoubleDouble sum = exact_sum(a.hi, b.hi);
  return exact_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

TOLERA_ELEMENT DoubleDouble operator-(DoubleDouble a, DoubleDouble b) { return a + DoubleDouble{-b.hi, -b.lo}; }

TOLERA_ELEMENT DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const double product = a.hi * b.hi;
  return exact_sum(product, std::fma(a.hi, b.hi, -product) + (a.hi * b.lo + a.lo * b.hi));
}

TOLERA_OUT_OF_LINE_ON_GPU DoubleDouble scale(DoubleDouble a, int exponent) {
  return {std::ldexp(a.hi, exponent), std::ldexp(a.lo, exponent)};
}

// An element of any dtype, with nothing lost.
struct Exact {
  DoubleDouble real;
  double imag = 0;

  TOLERA_ELEMENT bool is_nan() const { return std::isnan(real.hi) || std::isnan(imag); }
  TOLERA_ELEMENT bool is_finite() const { return std::isfinite(real.hi) && std::isfinite(imag); }
  TOLERA_ELEMENT bool is_double() const { return real.lo == 0 && imag == 0; }
  TOLERA_ELEMENT bool operator==(const Exact& other) const {
    return real.hi == other.real.hi && real.lo == other.real.lo && imag == other.imag;
  }
};

template <class T>
TOLERA_ELEMENT Exact exact(T value) {
  if constexpr (kIsComplex<T>) {
    return {{value.real}, value.imag};
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return {exact_sum(static_cast<double>(value >> 32) * 0x1p32, static_cast<double>(value & 0xffffffff))};
  } else {
    return {{convert<double>(value)}};
  }
}

// mantissa * 2^exponent, so that no modulus overflows or underflows.
struct Magnitude {
  DoubleDouble mantissa;
  int exponent = 0;
};

TOLERA_HOST_DEVICE inline Magnitude modulus(DoubleDouble x, DoubleDouble y) {
  const double larger = std::fmax(std::fabs(x.hi), std::fabs(y.hi));
  if (larger == 0) return {};
  const int exponent = std::ilogb(larger);
  x = scale(x, -exponent);
  y = scale(y, -exponent);
  const DoubleDouble square = x * x + y * y;
  const DoubleDouble guess{std::sqrt(square.hi)};
  return {exact_sum(guess.hi, (square - guess * guess).hi / (2 * guess.hi)), exponent};
}

// |a - e| of finite values.
TOLERA_HOST_DEVICE inline Magnitude distance(const Exact& a, const Exact& e) {
  const int halvings = std::fabs(a.real.hi - e.real.hi) > 0x1p1022 || std::fabs(a.imag - e.imag) > 0x1p1022 ? 2 : 0;
  Magnitude gap = modulus(scale(a.real, -halvings) - scale(e.real, -halvings),
                          scale({a.imag}, -halvings) - scale({e.imag}, -halvings));
  gap.exponent += halvings;
  return gap;
}

// The rule to about 100 bits, for finite values that differ.
TOLERA_OUT_OF_LINE bool within_tolerance_widely(const Exact& a, const Exact& e, double rtol, double atol) {
  const Magnitude gap = distance(a, e);
  const Magnitude size = modulus(e.real, {e.imag});
  // Both terms of the allowance in units of the gap's exponent, in which the gap is from 1 to 3.
  const DoubleDouble absolute = scale({atol}, -gap.exponent);
  DoubleDouble relative;
  if (size.mantissa.hi != 0) {
    if (std::isinf(rtol)) return true;
    int rtol_exponent = 0;
    const DoubleDouble rtol_mantissa{std::frexp(rtol, &rtol_exponent)};
    relative = scale(rtol_mantissa * size.mantissa, rtol_exponent + size.exponent - gap.exponent);
  }
  if (absolute.hi > 4 || relative.hi > 4) return true;
  // The slack covers this function's own rounding, so that a gap equal to the allowance passes.
  return (gap.mantissa - (absolute + relative)).hi <= 0x1p-90;
}

// Below this, an allowance may lose bits to underflow.
inline constexpr double kSmallestPlainGap = 0x1p-960;

TOLERA_HOST_DEVICE inline bool is_close(const Exact& a, const Exact& e, double rtol, double atol, bool equal_nan) {
  if (a == e) return true;
  if (!a.is_finite() || !e.is_finite()) return equal_nan && a.is_nan() && e.is_nan();

  const double real_gap = std::fabs((a.real.hi - e.real.hi) + (a.real.lo - e.real.lo));
  if (a.is_double() && e.is_double() && real_gap >= kSmallestPlainGap && real_gap <= DBL_MAX && rtol <= DBL_MAX) {
    // Each side is rounded once and rounding keeps order, so a pair that is close always passes.
    return real_gap <= std::fma(rtol, std::fabs(e.real.hi), atol);
  }

  const double imag_gap = a.imag - e.imag;
  const double gap = std::sqrt(real_gap * real_gap + imag_gap * imag_gap);
  const double size = std::sqrt(e.real.hi * e.real.hi + e.imag * e.imag);
  if (gap > 0x1p-400 && gap < 0x1p400 && size > 0x1p-400 && size < 0x1p400) {
    const double allowed = atol + rtol * size;
    if (std::fabs(gap - allowed) > gap * 0x1p-30) return gap < allowed;
  }
  return within_tolerance_widely(a, e, rtol, atol);
}

}  // namespace tolera::ops
