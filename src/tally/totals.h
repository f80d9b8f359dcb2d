// The one declaration of what a pass accumulates. The CPU's survey, the GPU's kernels and the tally each hold these
// figures in their own number types; summing, merging, converting and packing follow from the lists.
#pragma once

#include "core/elements.h"

// clang-format off
#define TOLERA_COUNTS(COUNT)                                                \
  COUNT(elements)                                                           \
  COUNT(nonfinite) /* positions at which either value is NaN or infinite */ \
  COUNT(mismatches)                                                         \
  COUNT(nonfinite_mismatches)                                               \
  COUNT(actual_nan)                                                         \
  COUNT(actual_inf)                                                         \
  COUNT(expected_nan)                                                       \
  COUNT(expected_inf)                                                       \
  /* The CPU counts these two if asked, in blocks of one 16-bit dtype that differ by a step or two. The second is   \
     the net number of steps by which each block of actual lies towards zero or away from it. */                     \
  COUNT(nonzero_expected)                                                   \
  COUNT(net_steps)

// The rest covers the finite positions, where gap is |actual - expected| and size is |expected|.
// A sum is followed by the one or two factors of its term. The term of a pair of zeros must be 0, since those pad blocks
// and stand in for NaN and Inf. Of complex numbers, the product is the inner one.
#define TOLERA_SUMS(SUM)              \
  SUM(gap_sum, gap)                   \
  SUM(gap_squares, gap, gap)          \
  SUM(actual_squares, actual, actual) \
  SUM(expected_squares, size, size)   \
  SUM(products, actual, expected)

// A maximum is preceded by its type among those that Totals is given.
#define TOLERA_MAXIMA(MAXIMUM)                                    \
  MAXIMUM(Placed, max_gap)                                        \
  MAXIMUM(Placed, max_ratio)  /* gap / size */                    \
  MAXIMUM(Excess, max_excess) /* gap - rtol * size, rounded up */ \
  MAXIMUM(Steps, max_steps)                                       \
  MAXIMUM(Real, max_expected) /* only for caveats, so a modulus may be rounded as in f32 */

namespace tolera::tally {

#define TOLERA_DECLARE_COUNT(name) int64_t name = 0;
#define TOLERA_DECLARE_SUM(name, ...) Real name{};
#define TOLERA_DECLARE_MAXIMUM(Type, name) Type name{};
#define TOLERA_VISIT_COUNT(name) visit(all.name...);
#define TOLERA_VISIT_SUM(name, ...) visit(all.name...);
#define TOLERA_VISIT_MAXIMUM(Type, name) visit(all.name...);
#define TOLERA_ADD_TERM(name, ...) Adder::add(sums.name, __VA_ARGS__);

template <class Real>
struct Sums {
  TOLERA_SUMS(TOLERA_DECLARE_SUM)
};

// A Placed maximum also knows where it was found.
template <class Real, class Steps, class Placed, class Excess>
struct Totals : Sums<Real> {
  TOLERA_COUNTS(TOLERA_DECLARE_COUNT)
  TOLERA_MAXIMA(TOLERA_DECLARE_MAXIMUM)
};

// These call `visit` once for each figure, with that member of each of `all`.
template <class Visit, class... All>
TOLERA_ELEMENT void for_each_count(const Visit& visit, All&... all) { TOLERA_COUNTS(TOLERA_VISIT_COUNT) }

template <class Visit, class... All>
TOLERA_ELEMENT void for_each_sum(const Visit& visit, All&... all) { TOLERA_SUMS(TOLERA_VISIT_SUM) }

template <class Visit, class... All>
TOLERA_ELEMENT void for_each_maximum(const Visit& visit, All&... all) { TOLERA_MAXIMA(TOLERA_VISIT_MAXIMUM) }

// Adds one pair to every sum, in the arithmetic of `Adder::add(sum, factors...)`.
template <class Adder, class Real, class Value>
TOLERA_ELEMENT void add_terms(Sums<Real>& sums, const Value& actual, const Value& expected, const Real& gap,
                              const Real& size) {
  TOLERA_SUMS(TOLERA_ADD_TERM)
}
// clang-format on

#undef TOLERA_DECLARE_COUNT
#undef TOLERA_DECLARE_SUM
#undef TOLERA_DECLARE_MAXIMUM
#undef TOLERA_VISIT_COUNT
#undef TOLERA_VISIT_SUM
#undef TOLERA_VISIT_MAXIMUM
#undef TOLERA_ADD_TERM

template <class Visit, class... All>
TOLERA_ELEMENT void for_each_figure(const Visit& visit, All&... all) {
  for_each_count(visit, all...);
  for_each_sum(visit, all...);
  for_each_maximum(visit, all...);
}

template <class Real>
struct ComplexOf {
  Real real;
  Real imag;
};

// The Adder that rounds each product before it is added.
struct Unfused {
  template <class Real>
  TOLERA_ELEMENT static void add(Real& sum, const Real& x) {
    sum = sum + x;
  }
  template <class Real>
  TOLERA_ELEMENT static void add(Real& sum, const Real& x, const Real& y) {
    sum = sum + x * y;
  }
  template <class Real>
  TOLERA_ELEMENT static void add(Real& sum, const ComplexOf<Real>& x, const ComplexOf<Real>& y) {
    sum = sum + (x.real * y.real + x.imag * y.imag);
  }
};

// The Adder that multiplies a sum by the factors of its term.
struct Scaling {
  template <class Real, class... Factor>
  TOLERA_ELEMENT static void add(Real& sum, const Factor&... factors) {
    sum = (sum * ... * factors);
  }
};

// Makes the sums those of values `factor` times as large.
template <class Real>
TOLERA_ELEMENT void scale_sums(Sums<Real>& sums, Real factor) {
  add_terms<Scaling>(sums, factor, factor, factor, factor);
}

// The type of a maximum that a pass only bounds, and leaves to a closer look.
struct Unmeasured {};

template <class Own, class Other>
TOLERA_ELEMENT void keep_larger(Own& own, const Other& other) {
  if constexpr (requires { own.merge(other); }) {
    own.merge(other);
  } else if constexpr (!std::is_same_v<Other, Unmeasured>) {
    if (own < other) own = other;
  }
}

template <class Own, class Other>
TOLERA_ELEMENT void merge_sums(Sums<Own>& own, const Sums<Other>& other) {
  for_each_sum([](Own& sum, const Other& more) { sum = sum + more; }, own, other);
}

template <class Own, class Other>
TOLERA_ELEMENT void merge_totals(Own& own, const Other& other) {
  for_each_count([](int64_t& count, int64_t more) { count += more; }, own, other);
  merge_sums(own, other);
  for_each_maximum([](auto& largest, const auto& rival) { keep_larger(largest, rival); }, own, other);
}

}  // namespace tolera::tally
