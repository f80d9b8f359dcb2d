// The functors of reduce.h. functor.h tells how this file is included. It needs arithmetic-inl.h before it.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

// Besides combining two totals, a reduction gives the total to start from and a last touch. Its Lane is the type of
// the totals.
template <ops::Name kOperator>
struct Summation : ops::Functor<kOperator, 1, ops::Loop::kReduce> {
  using ScalarTypes = ops::OtherNumbers;
  template <class T>
  using Whole = std::conditional_t<std::is_same_v<T, uint64_t>, uint64_t, int64_t>;
  template <class T>
  using Lane = std::conditional_t<std::is_integral_v<T>, Whole<T>, std::conditional_t<kIsComplex<T>, C128, double>>;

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

struct Mean : Summation<"mean"> {
  template <class T>
  TOLERA_ELEMENT static T finish(T total, int64_t count) {
    if constexpr (kIsComplex<T>) {
      return {finish(total.real, count), finish(total.imag, count)};
    } else {
      return total / static_cast<T>(count);
    }
  }
};

struct Prod : Summation<"prod"> {
  template <class T>
  TOLERA_ELEMENT static T start() {
    return convert<T>(1);
  }
  template <class V>
  TOLERA_ELEMENT V operator()(V a, V b) const {
    return ln::Mul(a, b);
  }
};

template <ops::Name kOperator, class Pick>
struct Extreme : ops::Functor<kOperator, 1, ops::Loop::kReduce> {
  using ScalarTypes = ops::TypeList<uint64_t>;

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
template <ops::Name kOperator, class Pick>
struct Quantifier : Extreme<kOperator, Pick> {
  using VectorTypes = ops::TypeList<Bool>;
  using ScalarTypes = ops::TypeList<>;
};

using ReduceFunctors = ops::TypeList<Quantifier<"all", Minimum>, Quantifier<"any", Maximum>, Summation<"reduce_sum">,
                                     Prod, Mean, Extreme<"amax", Maximum>, Extreme<"amin", Minimum>>;

struct Argmax : ops::StateFunctor<"argmax"> {
  using ScalarTypes = ops::RealTypes;
  template <class T>
  struct State {
    T value = Extreme<"amax", Maximum>::start<T>();
    int64_t position = std::numeric_limits<int64_t>::max();
  };

  template <class T>
  TOLERA_ELEMENT static State<T> lift(T element, int64_t position) {
    return {element, position};
  }
  template <class T>
  TOLERA_ELEMENT static State<T> merge(State<T> a, State<T> b) {
    if (b.value < a.value) return a;
    if (a.value < b.value) return b;
    if (ln::IsNaN(a.value) != ln::IsNaN(b.value)) return ln::IsNaN(a.value) ? a : b;
    return a.position < b.position ? a : b;
  }
  template <class T>
  TOLERA_ELEMENT static int64_t finish(State<T> state, int64_t /*count*/) {
    return state.position;
  }
};

using StateFunctors = ops::TypeList<Argmax>;

}  // namespace tolera::TOLERA_LANES
