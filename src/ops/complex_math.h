// Complex arithmetic that also compiles for a CUDA device.
#pragma once

#include <cmath>

#include "core/elements.h"

namespace tolera::ops {

// The principal root, with the special values of C's csqrt.
TOLERA_HOST_DEVICE inline C128 complex_sqrt(C128 z) {
  const double x = z.real;
  const double y = z.imag;
  if (std::isinf(y)) return {INFINITY, y};
  if (std::isinf(x)) {
    const double other = std::isnan(y) ? y : 0.0;
    return x > 0 ? C128{x, std::copysign(other, y)} : C128{std::fabs(other), std::copysign(x, y)};
  }
  if (std::isnan(x) || std::isnan(y)) return {NAN, NAN};
  if (x == 0 && y == 0) return {0, y};
  // Scaled by an even power of two, so that the sum neither overflows nor loses subnormal bits.
  const int half = std::ilogb(std::fmax(std::fabs(x), std::fabs(y))) / 2;
  const double scaled_x = std::ldexp(std::fabs(x), -2 * half);
  const double larger = std::ldexp(std::sqrt((scaled_x + std::hypot(scaled_x, std::ldexp(y, -2 * half))) / 2), half);
  const double smaller = std::fabs(y) / (2 * larger);
  return x >= 0 ? C128{larger, std::copysign(smaller, y)} : C128{smaller, std::copysign(larger, y)};
}

// Divides through by the larger part of b, so that no square overflows.
TOLERA_HOST_DEVICE inline C128 complex_divide(C128 a, C128 b) {
  if (b.real == 0 && b.imag == 0) return {a.real * INFINITY, a.imag * INFINITY};
  if (std::fabs(b.real) < std::fabs(b.imag)) {
    a = {a.imag, -a.real};
    b = {b.imag, -b.real};
  }
  const double ratio = b.imag / b.real;
  const double divisor = b.real + b.imag * ratio;
  return {(a.real + a.imag * ratio) / divisor, (a.imag - a.real * ratio) / divisor};
}

}  // namespace tolera::ops
