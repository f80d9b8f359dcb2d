// How a functor walks a row in vectors, and never sees its tail. Only for the vector engine.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

// Enough independent totals to hide the latency of one step.
inline constexpr int kChains = 4;

// One vector of a row, in lanes of type Lane.
template <class Lane, bool kIsWhole>
struct RowPart {
  int64_t start;
  int64_t count;
  int chain = 0;  // for a second total that a fold keeps on the side

  // Lanes past the row's end hold `padding`.
  template <class T>
  HWY_INLINE ln::Vec<Lane> load(ops::InRow<T> row, double padding = 0) const {
    if constexpr (kIsWhole) {
      return ln::Load<Lane, T>(row.elements, start);
    } else {
      T padded[ln::kLanes<Lane>];
      for (int i = 0; i < ln::kLanes<Lane>; ++i) padded[i] = i < count ? row[start + i] : static_cast<T>(padding);
      return ln::Load<Lane, T>(padded, 0);
    }
  }

  HWY_INLINE ln::Vec<Lane> zero_past_end(ln::Vec<Lane> value) const {
    return kIsWhole ? value : ln::hn::IfThenElseZero(ln::hn::FirstN(ln::Tag<Lane>(), count), value);
  }

  template <class T>
  HWY_INLINE void store(ln::Vec<Lane> value, ops::OutRow<T> row) const {
    if constexpr (kIsWhole) {
      ln::Store<T>(value, row.elements, start);
    } else {
      T padded[ln::kLanes<Lane>];
      ln::Store<T>(value, padded, 0);
      for (int i = 0; i < count; ++i) row.set(start + i, padded[i]);
    }
  }
};

#define TOLERA_ON_PARTS HWY_ATTR __attribute__((always_inline))

template <class Lane, class Visit>
HWY_INLINE void for_each_part(int64_t length, const Visit& visit, int64_t start = 0) {
  constexpr int kLanes = ln::kLanes<Lane>;
  for (; start + kLanes <= length; start += kLanes) visit(RowPart<Lane, true>{start, kLanes});
  if (kLanes > 1 && start < length) visit(RowPart<Lane, false>{start, length - start});
}

// `step(total, part)` takes a part into a total, and `combine` merges two totals. `neutral` changes none.
template <class Lane, class Combine, class Step>
HWY_INLINE Lane fold_row(int64_t length, Lane neutral, const Combine& combine, const Step& step) {
  using V = ln::Vec<Lane>;
  constexpr int kLanes = ln::kLanes<Lane>;
  V chains[kChains];
  for (V& chain : chains) chain = ln::Splat<V>(neutral);
  int64_t start = 0;
  for (; start + kChains * kLanes <= length; start += kChains * kLanes) {
#pragma GCC unroll 4
    for (int k = 0; k < kChains; ++k) chains[k] = step(chains[k], RowPart<Lane, true>{start + k * kLanes, kLanes, k});
  }
  V total = combine(combine(chains[0], chains[1]), combine(chains[2], chains[3]));
  for_each_part<Lane>(
      length, [&](auto part) TOLERA_ON_PARTS { total = step(total, part); }, start);
  const ln::Spilled<Lane> lanes(total);
  for (int lane = 1; lane < kLanes; ++lane) total = combine(total, ln::Splat<V>(lanes.lanes[lane]));
  return ln::FirstLane(total);
}

template <class Step>
HWY_INLINE double add_up_row(int64_t length, const Step& step) {
  return fold_row<double>(
      length, 0, [](auto a, auto b) TOLERA_ON_PARTS { return ln::Add(a, b); }, step);
}

template <class Term>
HWY_INLINE double sum_of_row(int64_t length, const Term& term) {
  return add_up_row(length, [&](auto sum, auto part) TOLERA_ON_PARTS { return ln::Add(sum, term(part)); });
}

template <class Term>
HWY_INLINE double sum_of_squares(int64_t length, const Term& term) {
  return add_up_row(length, [&](auto sum, auto part) TOLERA_ON_PARTS {
    const auto value = term(part);
    return ln::MulAdd(value, value, sum);
  });
}

}  // namespace tolera::TOLERA_LANES
