// The functors of logic.h. functor.h tells how this file is included.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

template <class V>
TOLERA_ELEMENT auto is_true(V x) {
  return ln::Not(ln::Eq(x, ln::Splat<V>(0)));
}

struct LogicalAnd : ops::Functor<"logical_and", 2> {
  using VectorTypes = ops::TypeList<Bool>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::And(is_true(a), is_true(b));
  }
};

struct LogicalOr : ops::Functor<"logical_or", 2> {
  using VectorTypes = ops::TypeList<Bool>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Or(is_true(a), is_true(b));
  }
};

struct LogicalXor : ops::Functor<"logical_xor", 2> {
  using VectorTypes = ops::TypeList<Bool>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Xor(is_true(a), is_true(b));
  }
};

struct LogicalNot : ops::Functor<"logical_not", 1> {
  using VectorTypes = ops::TypeList<Bool>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::Not(is_true(x));
  }
};

struct Where : ops::Functor<"where", 3> {
  template <class... T>
  using WithCondition = ops::TypeList<ops::Inputs<Bool, T, T>...>;
  using VectorTypes = WithCondition<int32_t, int64_t, float, double>;
  using ScalarTypes = WithCondition<uint64_t, C64, C128>;

  template <class C, class V>
  TOLERA_ELEMENT V operator()(C condition, V a, V b) const {
    return ln::Select(is_true(condition), a, b);
  }
};

using LogicFunctors = ops::TypeList<LogicalAnd, LogicalOr, LogicalXor, LogicalNot, Where>;

}  // namespace tolera::TOLERA_LANES
