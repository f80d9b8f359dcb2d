#include "cpu/comparison/byte_bars.h"

#include <algorithm>

#include "core/number.h"
#include "ops/exact_measures.h"

namespace tolera::cpu {

// For each expected value, figures grow with the distance of actual on either side.
template <class Figure, class Wins>
double ByteBars::below_least_winner(const Figure& figure, const Wins& wins) const {
  double least = INFINITY;
  for (auto at = values_.begin(); at != values_.end(); ++at) {
    const double expected = *at;
    const auto loses = [&](double actual) { return !wins(actual, expected); };
    const auto above = std::partition_point(at, values_.end(), loses);
    const auto below = std::partition_point(std::make_reverse_iterator(at), values_.rend(), loses);
    if (above != values_.end()) least = std::min(least, figure(*above, expected));
    if (below != values_.rend()) least = std::min(least, figure(*below, expected));
  }
  // By more than figures are rounded.
  return least * (1 - 0x1p-40);
}

template <class Figure>
double ByteBars::bar_for(double record, Bars& known, const Figure& figure) {
  if (record < 0) return record;
  const auto [entry, is_new] = known.try_emplace(record);
  const auto wins = [&](double actual, double expected) { return figure(actual, expected) > record; };
  if (is_new) entry->second = std::max(record, below_least_winner(figure, wins));
  return entry->second;
}

ByteBars::ByteBars(DType dtype, const Criterion& criterion) : rtol_(criterion.rtol) {
  for (int number = 0; number < 256; ++number) {
    const auto bits = static_cast<uint8_t>(number);
    const double value = to_double(load_number(dtype, &bits));
    if (std::isfinite(value)) values_.push_back(value);
  }
  std::sort(values_.begin(), values_.end());

  const auto excess = [&](double actual, double expected) { return ops::plain_excess(actual, expected, rtol_); };
  const auto is_apart = [&](double actual, double expected) {
    return !ops::is_close(ops::exact(actual), ops::exact(expected), rtol_, criterion.atol, false);
  };
  mismatch_bar_ = std::max(criterion.atol, below_least_winner(excess, is_apart));
}

double ByteBars::for_gap(double record) {
  return bar_for(record, gap_bars_, [](double actual, double expected) { return std::fabs(actual - expected); });
}

double ByteBars::for_ratio(double record) {
  return bar_for(record, ratio_bars_, [](double actual, double expected) {
    return expected == 0 ? 0 : std::fabs(actual - expected) / std::fabs(expected);
  });
}

double ByteBars::for_excess(double record) {
  return bar_for(record, excess_bars_,
                 [&](double actual, double expected) { return ops::plain_excess(actual, expected, rtol_); });
}

}  // namespace tolera::cpu
