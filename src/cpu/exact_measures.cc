#include "cpu/exact_measures.h"

#include <algorithm>

namespace tolera::cpu {
namespace {

using ops::Exact;

static_assert(std::numeric_limits<long double>::digits >= 64, "long double must hold every 64-bit integer");

long double modulus(long double real, long double imag) {
  return imag == 0 ? std::fabs(real) : std::sqrt(real * real + imag * imag);
}

// Negative for a negative value.
long double signed_steps(ops::DoubleDouble value, Grid grid) {
  if (!grid) return std::nearbyint(static_cast<long double>(value.hi) + value.lo);
  double magnitude = std::fabs(value.hi);
  if (grid == DType::kF64) return std::copysign(static_cast<long double>(bit_cast<uint64_t>(magnitude)), value.hi);
  // A wide integer must not be taken for the tie that its nearest double may be.
  if (value.lo != 0 && bit_cast<uint64_t>(magnitude) % 2 == 0) {
    magnitude = std::nextafter(magnitude, (value.lo > 0) == (value.hi > 0) ? INFINITY : 0.0);
  }
  return std::copysign(static_cast<long double>(steps_from_zero(magnitude, float_format(*grid))), value.hi);
}

}  // namespace

long double exact_size(const Exact& value) { return modulus(real_part(value), value.imag); }

long double exact_gap(const Exact& a, const Exact& e) {
  const double plain = std::fabs(a.real.hi - e.real.hi);
  if (a.is_double() && e.is_double() && plain < 0x1p53) return plain;
  return modulus(real_part(a) - real_part(e), static_cast<long double>(a.imag) - e.imag);
}

long double exact_ratio(long double gap, long double size) {
  const auto plain_gap = static_cast<double>(gap);
  const auto plain_size = static_cast<double>(size);
  const bool fits = plain_gap == gap && plain_size == size && std::isnormal(plain_gap / plain_size);
  const long double ratio = fits ? plain_gap / plain_size : gap / size;
  // As in doubles, so that which of two such ratios wins does not depend on the block that it lies in.
  return ratio > DBL_MAX ? INFINITY : ratio;
}

long double exact_excess(const Exact& a, const Exact& e, double rtol) {
  const long double gap = modulus(real_part(a) - real_part(e), static_cast<long double>(a.imag) - e.imag);
  const long double size = exact_size(e);
  const long double allowed = size == 0 ? 0 : rtol * size;
  const bool is_exact = allowed == 0 && a.imag == e.imag &&
                        (real_part(a) - real_part(e)) + real_part(e) == real_part(a) &&
                        real_part(a) - (real_part(a) - real_part(e)) == real_part(e);
  return is_exact ? gap : gap * (1 + 0x1p-60L) - allowed;
}

long double exact_steps(const Exact& a, const Exact& e, Grid grid) {
  const long double real = std::fabs(signed_steps(a.real, grid) - signed_steps(e.real, grid));
  if (a.imag == e.imag) return real;
  return std::max(real, std::fabs(signed_steps({a.imag}, grid) - signed_steps({e.imag}, grid)));
}

}  // namespace tolera::cpu
