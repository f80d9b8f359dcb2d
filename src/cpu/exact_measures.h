// The report's figures for one pair of elements, for what doubles cannot hold: complex numbers, integers beyond 2^53,
// and magnitudes whose squares overflow or vanish. Where doubles do suffice, the results are those of pair_kernels.h.
#pragma once

#include "cpu/pair_kernels.h"
#include "ops/exact.h"

namespace tolera::cpu {

// All of these take finite values.
long double exact_size(const ops::Exact& value);
long double exact_gap(const ops::Exact& a, const ops::Exact& e);
long double exact_ratio(long double gap, long double size);
long double exact_excess(const ops::Exact& a, const ops::Exact& e, double rtol);
// Of complex numbers, the larger distance of the two parts.
long double exact_steps(const ops::Exact& a, const ops::Exact& e, Grid grid);

inline long double real_part(const ops::Exact& value) {
  return static_cast<long double>(value.real.hi) + value.real.lo;
}

}  // namespace tolera::cpu
