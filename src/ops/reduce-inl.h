// The functors of reduce.h. functor.h tells how this file is included. It needs arithmetic-inl.h before it.

#include "ops/functor.h"
#include "ops/reduce.h"

namespace tolera::TOLERA_LANES {

// Besides combining two totals, a reduction gives the total to start from and a last touch. Its Lane is the type of
// the totals.
template <const ops::OpDef& kDef>
struct Summation : ops::Functor<kDef, 1> {
  using ScalarTypes = ops::ComplexTypes;
  template <class T>
  using Lane = std::conditional_t<std::is_integral_v<T>, int64_t, std::conditional_t<kIsComplex<T>, C128, double>>;

  template <class T>
  TOLERA_ELEMENT static T start() {
    return T{};
  }
  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b) const {
    return ln::Add(a, b);
  }
  template <class T>
  TOLERA_ELEMENT static T finish(T total, int64_t /*count*/) {
    return total;
  }
};

struct Mean : Summation<ops::kMean> {
  template <class T>
  TOLERA_ELEMENT static T finish(T total, int64_t count) {
    if constexpr (kIsComplex<T>) {
      return {finish(total.real, count), finish(total.imag, count)};
    } else {
      return total / static_cast<T>(count);
    }
  }
};

template <const ops::OpDef& kDef, class Pick>
struct Extreme : ops::Functor<kDef, 1> {
  template <class T>
  TOLERA_ELEMENT static T start() {
    constexpr bool kLargest = std::is_same_v<Pick, Maximum>;
    constexpr T kFloor = std::is_integral_v<T> ? std::numeric_limits<T>::lowest() : -std::numeric_limits<T>::infinity();
    constexpr T kCeiling = std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();
    return kLargest ? kFloor : kCeiling;
  }
  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b) const {
    return Pick()(a, b);
  }
  template <class T>
  TOLERA_ELEMENT static T finish(T total, int64_t /*count*/) {
    return total;
  }
};

// On truth values, "all" is the smallest and "any" the largest.
template <const ops::OpDef& kDef, class Pick>
struct Quantifier : Extreme<kDef, Pick> {
  using VectorTypes = ops::TypeList<Bool>;
};

using ReduceFunctors =
    ops::TypeList<Quantifier<ops::kAll, Minimum>, Quantifier<ops::kAny, Maximum>, Summation<ops::kReduceSum>, Mean,
                  Extreme<ops::kAmax, Maximum>, Extreme<ops::kAmin, Minimum>, Extreme<ops::kMax, Maximum>,
                  Extreme<ops::kMin, Minimum>>;

}  // namespace tolera::TOLERA_LANES
