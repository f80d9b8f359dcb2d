// The functors of predicates.h. functor.h tells how this file is included.

#include "ops/functor.h"
#include "ops/predicates.h"

namespace tolera::TOLERA_LANES {

struct Eq : ops::Functor<ops::kEq, 2> {
  using ScalarTypes = ops::TypeList<uint64_t, C64, C128>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Eq(a, b);
  }
};

struct Ne : ops::Functor<ops::kNe, 2> {
  using ScalarTypes = ops::TypeList<uint64_t, C64, C128>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Not(ln::Eq(a, b));
  }
};

struct Lt : ops::Functor<ops::kLt, 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Lt(a, b);
  }
};

struct Le : ops::Functor<ops::kLe, 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Le(a, b);
  }
};

struct Gt : ops::Functor<ops::kGt, 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Lt(b, a);
  }
};

struct Ge : ops::Functor<ops::kGe, 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Le(b, a);
  }
};

struct ApproximateEqual : ops::Functor<ops::kApproximateEqual, 2> {
  using VectorTypes = ops::TypeList<float>;
  double tolerance;

  TOLERA_ELEMENT explicit ApproximateEqual(const ops::Attributes& attributes) : tolerance(attributes[0]) {}

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Lt(ln::Abs(ln::Sub(a, b)), ln::Splat<V>(tolerance));
  }
};

struct IsFinite : ops::Functor<ops::kIsFinite, 1> {
  using VectorTypes = ops::FloatTypes;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::IsFinite(x);
  }
};

struct IsInf : ops::Functor<ops::kIsInf, 1> {
  using VectorTypes = ops::FloatTypes;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::Eq(ln::Abs(x), ln::Splat<V>(INFINITY));
  }
};

struct IsPosInf : ops::Functor<ops::kIsPosInf, 1> {
  using VectorTypes = ops::FloatTypes;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::Eq(x, ln::Splat<V>(INFINITY));
  }
};

struct IsNegInf : ops::Functor<ops::kIsNegInf, 1> {
  using VectorTypes = ops::FloatTypes;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::Eq(x, ln::Splat<V>(-INFINITY));
  }
};

using PredicateFunctors = ops::TypeList<Eq, Ne, Lt, Le, Gt, Ge, ApproximateEqual, IsFinite, IsInf, IsPosInf, IsNegInf>;

}  // namespace tolera::TOLERA_LANES
