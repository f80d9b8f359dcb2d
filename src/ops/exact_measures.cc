#include "ops/exact_measures.h"

namespace tolera::ops {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "long double must hold every 64-bit integer");

long double modulus(long double real, long double imag) {
  return imag == 0 ? std::fabs(real) : std::sqrt(real * real + imag * imag);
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
  if (rtol <= DBL_MAX && is_plain(a) && is_plain(e) &&
      (std::fabs(a.real.hi - e.real.hi) < 0x1p53 || subtracts_exactly(a.real.hi, e.real.hi))) {
    return plain_excess(a.real.hi, e.real.hi, rtol);
  }
  const long double gap = modulus(real_part(a) - real_part(e), static_cast<long double>(a.imag) - e.imag);
  const long double size = exact_size(e);
  const long double allowed = size == 0 ? 0 : rtol * size;
  const bool is_exact = allowed == 0 && a.imag == e.imag &&
                        (real_part(a) - real_part(e)) + real_part(e) == real_part(a) &&
                        real_part(a) - (real_part(a) - real_part(e)) == real_part(e);
  return is_exact ? gap : gap * (1 + 0x1p-60L) - allowed;
}

long double exact_steps(const Exact& a, const Exact& e, Grid grid) {
  const DoubleDouble steps = steps_between(a, e, grid);
  return static_cast<long double>(steps.hi) + steps.lo;
}

}  // namespace tolera::ops
