// The functors of scans.h, for the scalar engine. It needs reduce-inl.h before it.

#include <algorithm>
#include <vector>

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

template <ops::Name kOperator, class Reduction>
struct RunningTotal : ops::RowFunctor<kOperator, 1> {
  using ScalarTypes = ops::Joined<ops::RealTypes, ops::ComplexTypes>;

  template <class T>
  void operator()(int64_t length, ops::InRow<T> x, ops::OutRow<T> out) const {
    using Total = typename Reduction::template Lane<T>;
    auto total = convert<Total>(x[0]);
    out.set(0, total);
    for (int64_t i = 1; i < length; ++i) {
      total = Reduction()(total, convert<Total>(x[i]));
      out.set(i, total);
    }
  }
};

struct Sort : ops::RowFunctor<"sort", 1> {
  using ScalarTypes = ops::RealTypes;
  template <class T>
  using Outputs = ops::TypeList<int64_t, T>;
  struct Attributes {
    ops::Skipped dim;
    ops::Flag descending;
  } attributes;

  // An integer in the order of the values, so that one sort serves every dtype.
  template <class T>
  static uint64_t rank_of(T value) {
    constexpr uint64_t kSign = uint64_t{1} << 63;
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(value)) return UINT64_MAX;
      const auto bits = bit_cast<uint64_t>(std::fabs(double{value}));
      return value < 0 ? kSign - bits : kSign + bits;
    } else {
      return static_cast<uint64_t>(value) ^ (std::is_signed_v<T> ? kSign : 0);
    }
  }

  template <class T>
  void operator()(int64_t length, ops::InRow<T> x, ops::OutRow<int64_t> indices, ops::OutRow<T> values) const {
    std::vector<std::pair<uint64_t, int64_t>> order(length);
    for (int64_t i = 0; i < length; ++i) order[i] = {attributes.descending ? ~rank_of(x[i]) : rank_of(x[i]), i};
    std::sort(order.begin(), order.end());
    // The indices come last, since they may lie on the input.
    for (int64_t i = 0; i < length; ++i) values.set(i, x[order[i].second]);
    for (int64_t i = 0; i < length; ++i) indices.set(i, order[i].second);
  }
};

using ScanFunctors =
    ops::TypeList<RunningTotal<"cumsum", Summation<"reduce_sum">>, RunningTotal<"cumprod", Prod>, Sort>;

}  // namespace tolera::TOLERA_LANES
