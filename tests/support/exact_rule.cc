#include "support/exact_rule.h"

#include <gmpxx.h>

#include <cmath>

namespace tolera::test {
namespace {

// Every element is a double, or an integer that is the sum of two.
mpq_class rational(Real x) {
  const auto nearest = static_cast<double>(x);
  return mpq_class(nearest) + mpq_class(static_cast<double>(x - nearest));
}

// The sign of sqrt(gap_squared) - (atol + rtol * sqrt(size_squared)), found by squaring twice.
int sign_of_excess(const mpq_class& gap_squared, const mpq_class& size_squared, const mpq_class& rtol,
                   const mpq_class& atol) {
  const mpq_class relative_squared = rtol * rtol * size_squared;
  const mpq_class rest = gap_squared - atol * atol - relative_squared;
  return rest < 0 ? -1 : cmp(mpq_class(rest * rest), mpq_class(4 * atol * atol * relative_squared));
}

}  // namespace

Verdict exact_verdict(Value actual, Value expected, double rtol, double atol, bool equal_nan) {
  if (actual == expected || (equal_nan && is_nan(actual) && is_nan(expected))) return Verdict::kClose;
  if (!is_finite(actual) || !is_finite(expected)) return Verdict::kApart;
  if (expected == Value()) rtol = 0;
  if (std::isinf(rtol) || std::isinf(atol)) return Verdict::kClose;

  // A Real has the range for any product of doubles, so a pair far from the threshold needs no rationals.
  const Real gap = std::sqrt(std::norm(actual - expected));
  const Real allowance = atol + rtol * std::sqrt(std::norm(expected));
  if (std::fabs(gap - allowance) > gap / 1024) return gap < allowance ? Verdict::kClose : Verdict::kApart;

  const mpq_class real = rational(expected.real());
  const mpq_class imag = rational(expected.imag());
  const mpq_class real_gap = rational(actual.real()) - real;
  const mpq_class imag_gap = rational(actual.imag()) - imag;
  const mpq_class gap_squared = real_gap * real_gap + imag_gap * imag_gap;
  const mpq_class size_squared = real * real + imag * imag;
  const int sign = sign_of_excess(gap_squared, size_squared, rtol, atol);
  if (sign == 0) return Verdict::kClose;
  const mpq_class stretch(sign < 0 ? 1 - 0x1p-50 : 1 + 0x1p-50);
  const int stretched = sign_of_excess(gap_squared, size_squared, stretch * rtol, stretch * atol);
  if (sign < 0) return stretched <= 0 ? Verdict::kClose : Verdict::kEither;
  return stretched >= 0 ? Verdict::kApart : Verdict::kEither;
}

}  // namespace tolera::test
