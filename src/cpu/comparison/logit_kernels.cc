#include "cpu/comparison/logit_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/logit_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/comparison/row_lanes-inl.h"

namespace tolera::HWY_NAMESPACE::rows {
namespace {

using V = Vec<double>;

// Smaller powers count as 0.
constexpr double kLeastExponent = -700;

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

// Without a mask, all but the last vector of a row are whole.
template <bool kIsWhole>
HWY_INLINE V load_logits(const cpu::RowValues& row, const double* side, int64_t index) {
  return kIsWhole ? load(side, index) : hn::IfThenElse(kept_lanes(row, index), load(side, index), splat(-INFINITY));
}

int64_t end_of_whole(const cpu::RowValues& row) { return row.kept == nullptr ? row.size & -cpu::kRowGranule : 0; }

cpu::LogitSums::Side find_top(const cpu::RowValues& row, const double* side) {
  constexpr int kChains = 2;
  V tops[kChains] = {splat(-INFINITY), splat(-INFINITY)};
  auto all_valid = tops[0] == tops[0];
  const int64_t whole = end_of_whole(row);
  for (int64_t i = 0; i < whole; i += kChains * kLanes<double>) {
    const V first = load(side, i), second = load(side, i + kLanes<double>);
    // The sum is NaN or +Inf just if one of them is, since halves cannot overflow.
    all_valid = hn::And(all_valid, hn::MulAdd(first, splat(0.5), second * splat(0.5)) < splat(INFINITY));
    tops[0] = hn::Max(tops[0], first);
    tops[1] = hn::Max(tops[1], second);
  }
  for (int64_t i = whole; i < row.size; i += kLanes<double>) {
    const V logits = load_logits<false>(row, side, i);
    all_valid = hn::And(all_valid, logits < splat(INFINITY));
    tops[0] = hn::Max(tops[0], logits);
  }
  cpu::LogitSums::Side result{.top = largest(hn::Max(tops[0], tops[1])),
                              .is_valid = hn::AllTrue(Tag<double>(), all_valid)};
  const V top = splat(result.top);
  int64_t i = 0;
  while (i < whole && hn::AllFalse(Tag<double>(), load(side, i) == top)) i += kLanes<double>;
  for (; i < row.size && result.is_valid; i += kLanes<double>) {
    const auto lane = hn::FindFirstTrue(Tag<double>(), load_logits<false>(row, side, i) == top);
    result.top_index = i + lane;
    if (lane >= 0) break;
  }
  return result;
}

// Of a value that is at most 0, to about an ulp. What underflows, and the NaN of a row that is all -Inf, gives 0.
HWY_INLINE V power_of(V exponent) {
  // Adding it rounds to a whole number, and leaves that in the low bits.
  const V shifter = splat(0x1.8p52);
  const V shifted = hn::MulAdd(exponent, splat(M_LOG2E), shifter), n = shifted - shifter;
  constexpr double kLn2High = 0x1.62e42fefa3p-1, kLn2Low = 0x1.3de6af278ece6p-42;
  const V r = hn::NegMulAdd(n, splat(kLn2Low), hn::NegMulAdd(n, splat(kLn2High), exponent));
  // Taylor's series, as its even and odd terms, which do not wait for each other.
  const V square = r * r;
  V even = splat(1.0 / 479001600), odd = splat(1.0 / 39916800);
#pragma GCC unroll 6
  for (const double factorial : {3628800, 40320, 720, 24, 2, 1}) even = hn::MulAdd(even, square, splat(1 / factorial));
#pragma GCC unroll 5
  for (const double factorial : {362880, 5040, 120, 6, 1}) odd = hn::MulAdd(odd, square, splat(1 / factorial));
  const hn::RebindToUnsigned<Tag<double>> words;
  const auto scaled = hn::BitCast(words, hn::MulAdd(odd, r, even)) + hn::ShiftLeft<52>(hn::BitCast(words, shifted));
  return hn::IfThenElseZero(exponent > splat(kLeastExponent), hn::BitCast(Tag<double>(), scaled));
}

bool is_identical(const cpu::RowValues& row) {
  for (int64_t i = 0; i < row.size; i += kLanes<double>) {
    const V actual = load_logits<false>(row, row.actual, i);
    const V expected = load_logits<false>(row, row.expected, i);
    if (!hn::AllTrue(Tag<double>(), hn::Or(actual == expected, hn::And(hn::IsNaN(actual), hn::IsNaN(expected)))))
      return false;
  }
  return true;
}

template <bool kIsWhole>
void add_powers(const cpu::RowValues& row, int64_t begin, int64_t end, cpu::LogitSums& sums) {
  const V actual_top = splat(std::isfinite(sums.actual.top) ? sums.actual.top : 0);
  const V expected_top = splat(sums.expected.top);
  V kept = splat(0), actual_powers = kept, expected_powers = kept, gaps = kept;
  auto ahead = row.ahead;
  for (int64_t i = begin; i < end; i += kLanes<double>) {
    if (i % cpu::kRowGranule == 0) fetch_granule(ahead);
    const V actual = load_logits<kIsWhole>(row, row.actual, i) - actual_top;
    const V expected = load_logits<kIsWhole>(row, row.expected, i) - expected_top;
    const V weight = power_of(expected);
    if constexpr (!kIsWhole) kept = kept + one_if(kept_lanes(row, i));
    actual_powers = actual_powers + power_of(actual);
    expected_powers = expected_powers + weight;
    gaps = gaps + hn::IfThenElseZero(expected > splat(kLeastExponent), weight * (expected - actual));
  }
  sums.kept += kIsWhole ? end - begin : static_cast<int64_t>(total(kept));
  sums.actual.powers += total(actual_powers);
  sums.expected.powers += total(expected_powers);
  sums.gaps += total(gaps);
}

cpu::LogitSums sum_row(const cpu::RowValues& row) {
  cpu::LogitSums sums{
      .is_identical = is_identical(row), .actual = find_top(row, row.actual), .expected = find_top(row, row.expected)};
  add_powers<true>(row, 0, end_of_whole(row), sums);
  add_powers<false>(row, end_of_whole(row), row.size, sums);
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
