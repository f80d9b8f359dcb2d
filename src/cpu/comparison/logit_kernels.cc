#include "cpu/comparison/logit_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/logit_kernels.cc"
#include "cpu/every_target.h"
// It needs the target that the line above chooses.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
#include "cpu/comparison/row_lanes-inl.h"

namespace tolera::HWY_NAMESPACE::rows {
namespace {

using V = Vec<double>;

// Fetches kRowGranule elements of each side into the second-level cache, and moves on.
HWY_INLINE void fetch_granule(std::array<cpu::Lookahead, 2>& sides) {
#pragma GCC unroll 2
  for (cpu::Lookahead& side : sides) {
    __builtin_prefetch(reinterpret_cast<const void*>(side.address), 0, 2);
    if (side.element_size > 4) __builtin_prefetch(reinterpret_cast<const void*>(side.address + 64), 0, 2);
    side.address += cpu::kRowGranule * side.element_size;
  }
}

// The lanes from `index` on that lie in the row and that its mask keeps.
HWY_INLINE auto kept_lanes(const cpu::RowValues& row, int64_t index) {
  const auto inside = hn::FirstN(Tag<double>(), std::min<int64_t>(row.size - index, kLanes<double>));
  return row.kept == nullptr ? inside : hn::AndNot(load(row.kept, index) == splat<double>(0), inside);
}

HWY_INLINE V load_logits(const cpu::RowValues& row, const double* side, int64_t index) {
  if (row.kept == nullptr && index + kLanes<double> <= row.size) return load(side, index);
  return hn::IfThenElse(kept_lanes(row, index), load(side, index), splat(-INFINITY));
}

cpu::LogitSums::Side find_top(const cpu::RowValues& row, const double* side) {
  V top = splat(-INFINITY);
  V invalid = splat(0);
  for (int64_t i = 0; i < row.size; i += kLanes<double>) {
    const V logits = load_logits(row, side, i);
    invalid = invalid + one_if(hn::Not(logits < splat(INFINITY)));
    top = hn::Max(top, logits);
  }
  cpu::LogitSums::Side result{.top = largest(top), .is_valid = total(invalid) == 0};
  for (int64_t i = 0; i < row.size && result.is_valid; i += kLanes<double>) {
    const auto lane = hn::FindFirstTrue(Tag<double>(), load_logits(row, side, i) == splat(result.top));
    result.top_index = i + lane;
    if (lane >= 0) break;
  }
  return result;
}

// Of a value that is at most 0. What underflows, and the NaN of a row that is all -Inf, gives 0.
HWY_INLINE V power_of(V exponent) {
  const auto in_range = exponent > splat(-700);
  return hn::IfThenElseZero(in_range, hn::Exp(Tag<double>(), hn::IfThenElseZero(in_range, exponent)));
}

bool is_identical(const cpu::RowValues& row) {
  for (int64_t i = 0; i < row.size; i += kLanes<double>) {
    const V actual = load_logits(row, row.actual, i);
    const V expected = load_logits(row, row.expected, i);
    if (!hn::AllTrue(Tag<double>(), hn::Or(actual == expected, hn::And(hn::IsNaN(actual), hn::IsNaN(expected)))))
      return false;
  }
  return true;
}

cpu::LogitSums sum_row(const cpu::RowValues& row) {
  cpu::LogitSums sums{
      .is_identical = is_identical(row), .actual = find_top(row, row.actual), .expected = find_top(row, row.expected)};
  const V actual_top = splat(std::isfinite(sums.actual.top) ? sums.actual.top : 0);
  V kept = splat(0), actual_powers = kept, expected_powers = kept, gaps = kept;
  auto ahead = row.ahead;
  for (int64_t i = 0; i < row.size; i += kLanes<double>) {
    if (i % cpu::kRowGranule == 0) fetch_granule(ahead);
    const V actual = load_logits(row, row.actual, i) - actual_top;
    const V expected = load_logits(row, row.expected, i) - splat(sums.expected.top);
    const V weight = power_of(expected);
    kept = kept + one_if(kept_lanes(row, i));
    actual_powers = actual_powers + power_of(actual);
    expected_powers = expected_powers + weight;
    gaps = gaps + hn::IfThenElseZero(weight > splat(0), weight * (expected - actual));
  }
  sums.kept = static_cast<int64_t>(total(kept));
  sums.actual.powers = total(actual_powers);
  sums.expected.powers = total(expected_powers);
  sums.gaps = total(gaps);
  return sums;
}

}  // namespace
}  // namespace tolera::HWY_NAMESPACE::rows

namespace tolera::HWY_NAMESPACE {

cpu::LogitSums sum_logit_row(const cpu::RowValues& row) { return rows::sum_row(row); }

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
tolera::cpu::LogitSums tolera::cpu::sum_logits(const RowValues& row) {
  static const auto kernel = TOLERA_FOR_TARGET(sum_logit_row);
  return kernel(row);
}
#endif
