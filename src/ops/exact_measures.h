// The report's figures for one pair of elements, for what doubles cannot hold: complex numbers, integers beyond 2^53,
// and magnitudes whose squares overflow or vanish. Where doubles do suffice, the results are those of plain doubles.
#pragma once

#include <optional>

#include "ops/exact.h"

namespace tolera::ops {

// The values between which steps are counted: those of a floating dtype, or else the integers.
using Grid = std::optional<DType>;

// Negative for a negative value.
TOLERA_OUT_OF_LINE_ON_GPU DoubleDouble signed_steps(DoubleDouble value, Grid grid) {
  if (!grid) return {std::rint(value.hi), value.lo};
  auto bits = bit_cast<uint64_t>(std::fabs(value.hi));
  // A wide integer must not be taken for the tie that its nearest double may be.
  if (*grid != DType::kF64 && value.lo != 0 && bits % 2 == 0) bits += (value.lo > 0) == (value.hi > 0) ? 1 : -1;
  const int64_t steps =
      *grid == DType::kF64 ? static_cast<int64_t>(bits) : steps_from_zero(bit_cast<double>(bits), float_format(*grid));
  return exact(std::signbit(value.hi) ? -steps : steps).real;
}

TOLERA_ELEMENT bool operator<(DoubleDouble a, DoubleDouble b) { return a.hi < b.hi || (a.hi == b.hi && a.lo < b.lo); }

TOLERA_ELEMENT DoubleDouble steps_between(DoubleDouble a, DoubleDouble e, Grid grid) {
  const DoubleDouble steps = signed_steps(a, grid) - signed_steps(e, grid);
  return steps.hi < 0 ? DoubleDouble{-steps.hi, -steps.lo} : steps;
}

// Of complex numbers, the larger distance of the two parts.
TOLERA_ELEMENT DoubleDouble steps_between(const Exact& a, const Exact& e, Grid grid) {
  const DoubleDouble real = steps_between(a.real, e.real, grid);
  if (a.imag == e.imag) return real;
  const DoubleDouble imag = steps_between(DoubleDouble{a.imag}, DoubleDouble{e.imag}, grid);
  return real < imag ? imag : real;
}

// Whether a cast of `e` to the dtype overflows and gives `a`: the infinity of e's sign, or NaN in a format without one.
// Where casts may saturate, the largest value of e's sign is right too.
TOLERA_ELEMENT bool overflows_to(double a, DoubleDouble e, DType dtype) {
  const FloatFormat format = float_format(dtype);
  const bool has_infinity = format.specials == FloatFormat::Specials::kIeee;
  const bool is_overflow_value = has_infinity ? std::isinf(a) && (a < 0) == (e.hi < 0) : std::isnan(a);
  const bool is_saturated = saturates(dtype) && a == std::copysign(format.largest, e.hi);
  if (!(is_overflow_value || is_saturated) || std::isnan(e.hi)) return false;
  if (std::isinf(e.hi)) return true;
  return std::fabs(signed_steps(e, dtype).hi) > signed_steps({format.largest}, dtype).hi;
}

TOLERA_ELEMENT bool rounds_to(double a, DoubleDouble e, DType dtype) {
  if (overflows_to(a, e, dtype)) return true;
  return std::isfinite(a) && std::isfinite(e.hi) && steps_between(DoubleDouble{a}, e, dtype).hi == 0;
}

// Whether `a` is just what rounding `e` to its grid gives. It is for overflows, where counting steps cannot tell.
TOLERA_OUT_OF_LINE bool is_right_overflow(Exact a, Exact e, Grid grid, bool imag_must_be_zero) {
  if (!grid || (a.is_finite() && !saturates(*grid)) || !rounds_to(a.real.hi, e.real, *grid)) return false;
  return imag_must_be_zero ? e.imag == 0 : rounds_to(a.imag, {e.imag}, *grid);
}

inline constexpr double kLargestPlain = 0x1p400;

// Whether it is a double whose squares, gaps and ratios with its like neither overflow nor underflow.
TOLERA_ELEMENT bool is_plain(const Exact& value, double limit = kLargestPlain) {
  const double size = std::fabs(value.real.hi);
  return value.is_double() && size < limit && (size >= 1 / kLargestPlain || size == 0);
}

TOLERA_ELEMENT bool subtracts_exactly(double a, double e) { return a - (a - e) == e && (a - e) + e == a; }

// |a - e| - rtol * |e| for a finite rtol, rounded up wherever a step may have rounded down.
TOLERA_ELEMENT double plain_excess(double a, double e, double rtol) {
  constexpr double kRoundingUp = 1 + 0x1p-52;
  const double excess = -std::fma(rtol, std::fabs(e), -std::fabs(a - e) * (subtracts_exactly(a, e) ? 1 : kRoundingUp));
  return rtol == 0 || e == 0 ? excess : excess * kRoundingUp;
}

// All of these take finite values.
long double exact_size(const Exact& value);
long double exact_gap(const Exact& a, const Exact& e);
long double exact_ratio(long double gap, long double size);
long double exact_excess(const Exact& a, const Exact& e, double rtol);
long double exact_steps(const Exact& a, const Exact& e, Grid grid);

inline long double real_part(const Exact& value) { return static_cast<long double>(value.real.hi) + value.real.lo; }

}  // namespace tolera::ops
