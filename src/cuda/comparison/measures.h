// Adds one pair of elements to the figures, with the same roundings as the CPU's pass.
#pragma once

#include "cuda/comparison/device_tally.h"

namespace tolera::cuda {

TOLERA_ELEMENT bool accepts_overflow(const ops::Exact& a, const ops::Exact& e, const Rule& rule) {
  return rule.criterion.kind == Criterion::Kind::kRounded &&
         ops::is_right_overflow(a, e, rule.verdict_grid, rule.imag_must_be_zero);
}

TOLERA_ELEMENT bool nonfinite_pair_agrees(const ops::Exact& a, const ops::Exact& e, const Rule& rule) {
  return a == e || (rule.criterion.equal_nan && a.is_nan() && e.is_nan()) || accepts_overflow(a, e, rule);
}

TOLERA_ELEMENT bool within_steps(const ops::Exact& a, const ops::Exact& e, const Rule& rule) {
  if (rule.imag_must_be_zero && e.imag != 0) return false;
  return !(rule.allowed_steps < steps_between(a, e, rule.verdict_grid)) || accepts_overflow(a, e, rule);
}

TOLERA_OUT_OF_LINE bool agrees(ops::Exact a, ops::Exact e, const Rule& rule) {
  if (!a.is_finite() || !e.is_finite()) return nonfinite_pair_agrees(a, e, rule);
  if (rule.criterion.kind != Criterion::Kind::kTolerance) return within_steps(a, e, rule);
  return ops::is_close(a, e, rule.criterion.rtol, rule.criterion.atol, false);
}

// False, with nothing added, when both are finite.
template <class Real>
TOLERA_ELEMENT bool add_if_nonfinite(DeviceTally<Real>& figures, const ops::Exact& a, const ops::Exact& e,
                                     const Rule& rule) {
  if (a.is_finite() && e.is_finite()) return false;
  const int differs = nonfinite_pair_agrees(a, e, rule) ? 0 : 1;
  ++figures.nonfinite;
  figures.mismatches += differs;
  figures.nonfinite_mismatches += differs;
  figures.actual_nan += a.is_nan() ? 1 : 0;
  figures.actual_inf += !a.is_finite() && !a.is_nan() ? 1 : 0;
  figures.expected_nan += e.is_nan() ? 1 : 0;
  figures.expected_inf += !e.is_finite() && !e.is_nan() ? 1 : 0;
  return true;
}

TOLERA_ELEMENT void add_pair(PlainTally& figures, const ops::Exact& actual, const ops::Exact& expected,
                             int64_t position, const Rule& rule) {
  if (add_if_nonfinite(figures, actual, expected, rule)) return;
  if (!is_plain(actual, rule.largest_plain) || !is_plain(expected, rule.largest_plain)) {
    figures.incomplete = true;
    return;
  }
  const double a = actual.real.hi;
  const double e = expected.real.hi;
  const double gap = std::fabs(a - e);
  const double size = std::fabs(e);
  const double rtol = std::fmin(rule.criterion.rtol, DBL_MAX);
  tally::add_terms<tally::Unfused>(figures, a, e, gap, size);
  figures.max_gap.merge({gap, position});
  if (size != 0) figures.max_ratio.merge({gap / size, position});
  raise_to(figures.max_expected, size);
  if (gap == 0) return;
  if (rule.criterion.rtol <= DBL_MAX || size == 0) figures.max_excess.merge({ops::plain_excess(a, e, rtol), position});
  raise_to(figures.max_steps, steps_between(ops::DoubleDouble{a}, ops::DoubleDouble{e}, rule.grid));
  const bool close = rule.criterion.kind == Criterion::Kind::kTolerance
                         ? gap <= std::fma(rtol, size, rule.criterion.atol)
                         : within_steps({{a}}, {{e}}, rule);
  figures.mismatches += close ? 0 : 1;
}

// The records only have to be in the right order: the host measures the winners again.
TOLERA_ELEMENT void add_pair(WideTally& figures, const ops::Exact& a, const ops::Exact& e, int64_t position,
                             const Rule& rule) {
  using ops::Magnitude;
  using ops::magnitude_of;
  if (add_if_nonfinite(figures, a, e, rule)) return;
  const Magnitude whole_gap = normalized(distance(a, e));
  const double plain_gap = std::fabs(a.real.hi - e.real.hi);
  const bool gap_is_plain = a.is_double() && e.is_double() && plain_gap < 0x1p53;
  const Magnitude gap = gap_is_plain ? magnitude_of({plain_gap}) : shortened(whole_gap);
  const Magnitude size = shortened(normalized(modulus(e.real, {e.imag})));
  const tally::ComplexOf<Magnitude> actual{magnitude_of(a.real), magnitude_of({a.imag})};
  const tally::ComplexOf<Magnitude> expected{magnitude_of(e.real), magnitude_of({e.imag})};
  tally::add_terms<tally::Unfused>(figures, actual, expected, gap, size);
  figures.max_gap.merge({gap, position});
  if (size.mantissa.hi != 0) {
    // Ratios that overflow a double all tie, as in exact_ratio.
    const Magnitude ratio = shortened(gap / size);
    figures.max_ratio.merge({ratio.exponent < DBL_MAX_EXP ? ratio : Magnitude{{1}, DBL_MAX_EXP}, position});
  }
  raise_to(figures.max_expected, size);
  if (a == e) return;
  const double rtol = rule.criterion.rtol;
  if (rtol <= DBL_MAX || size.mantissa.hi == 0) {
    // Rounded up as in exact_excess, so that a gap just at its allowance still counts as a candidate.
    const Magnitude most_gap = whole_gap * Magnitude{{1, 0x1p-60}};
    figures.max_excess.merge({most_gap - magnitude_of({std::fmin(rtol, DBL_MAX)}) * size, position});
  }
  raise_to(figures.max_steps, steps_between(a, e, rule.grid));
  figures.mismatches += agrees(a, e, rule) ? 0 : 1;
}

}  // namespace tolera::cuda
