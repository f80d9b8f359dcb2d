// The functor of is_close_each. It throws, so only the CPU's scalar engine includes it.

#include "core/fail.h"
#include "ops/exact.h"
#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

struct IsCloseEach : ops::Functor<"is_close_each", 4> {
  // Each side comes in the widest dtype of its kind.
  template <class A, class... E>
  using Beside = ops::TypeList<ops::Inputs<A, E, double, double>...>;
  template <class... T>
  using EveryPair = ops::Joined<Beside<T, T...>...>;
  using VectorTypes = ops::TypeList<>;
  using ScalarTypes = EveryPair<int64_t, uint64_t, double, C128>;
  struct Attributes {
    ops::Flag equal_nan;
  } attributes;

  template <class A, class E>
  bool operator()(A a, E e, double rtol, double atol) const {
    return decide(ops::exact(a), ops::exact(e), rtol, atol);
  }

  __attribute__((noinline)) bool decide(const ops::Exact& a, const ops::Exact& e, double rtol, double atol) const {
    if (!(rtol >= 0)) fail(ErrorKind::kValue, "rtol holds {}; a tolerance must be at least 0", rtol);
    if (!(atol >= 0)) fail(ErrorKind::kValue, "atol holds {}; a tolerance must be at least 0", atol);
    return ops::is_close(a, e, rtol, atol, attributes.equal_nan);
  }
};

}  // namespace tolera::TOLERA_LANES
