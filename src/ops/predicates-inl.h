// The functors of predicates.h. functor.h tells how this file is included.

#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

struct Eq : ops::Functor<"eq", 2> {
  using ScalarTypes = ops::OtherNumbers;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Eq(a, b);
  }
};

struct Ne : ops::Functor<"ne", 2> {
  using ScalarTypes = ops::OtherNumbers;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Not(ln::Eq(a, b));
  }
};

struct Lt : ops::Functor<"lt", 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Lt(a, b);
  }
};

struct Le : ops::Functor<"le", 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Le(a, b);
  }
};

struct Gt : ops::Functor<"gt", 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Lt(b, a);
  }
};

struct Ge : ops::Functor<"ge", 2> {
  using ScalarTypes = ops::TypeList<uint64_t>;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Le(b, a);
  }
};

struct ApproximateEqual : ops::Functor<"approximate_equal", 2> {
  using VectorTypes = ops::TypeList<float>;
  struct Attributes {
    double tolerance;
  } attributes;

  template <class V>
  TOLERA_ELEMENT auto operator()(V a, V b) const {
    return ln::Lt(ln::Abs(ln::Sub(a, b)), ln::Splat<V>(attributes.tolerance));
  }
};

struct IsFinite : ops::Functor<"is_finite", 1> {
  using VectorTypes = ops::FloatTypes;
  using ScalarTypes = ops::ComplexTypes;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::IsFinite(x);
  }
};

struct IsInf : ops::Functor<"is_inf", 1> {
  using VectorTypes = ops::FloatTypes;
  using ScalarTypes = ops::ComplexTypes;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    if constexpr (kIsComplex<V>) {
      return std::isinf(x.real) || std::isinf(x.imag);
    } else {
      return ln::Eq(ln::Abs(x), ln::Splat<V>(INFINITY));
    }
  }
};

struct IsPosInf : ops::Functor<"is_pos_inf", 1> {
  using VectorTypes = ops::FloatTypes;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::Eq(x, ln::Splat<V>(INFINITY));
  }
};

struct IsNegInf : ops::Functor<"is_neg_inf", 1> {
  using VectorTypes = ops::FloatTypes;

  template <class V>
  TOLERA_ELEMENT auto operator()(V x) const {
    return ln::Eq(x, ln::Splat<V>(-INFINITY));
  }
};

using PredicateFunctors = ops::TypeList<Eq, Ne, Lt, Le, Gt, Ge, ApproximateEqual, IsFinite, IsInf, IsPosInf, IsNegInf>;

}  // namespace tolera::TOLERA_LANES
