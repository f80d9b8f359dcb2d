// The functors of closeness.h. functor.h tells how this file is included.

#include "ops/exact.h"
#include "ops/functor.h"

namespace tolera::TOLERA_LANES {

// Pairs that no single dtype holds exactly.
template <class... Same>
using WithWidePairs =
    ops::TypeList<Same..., ops::Inputs<int64_t, uint64_t>, ops::Inputs<uint64_t, int64_t>, ops::Inputs<int64_t, double>,
                  ops::Inputs<double, int64_t>, ops::Inputs<uint64_t, double>, ops::Inputs<double, uint64_t>,
                  ops::Inputs<int64_t, C128>, ops::Inputs<C128, int64_t>, ops::Inputs<uint64_t, C128>,
                  ops::Inputs<C128, uint64_t>>;

// Each kind of lane takes the cheapest test that is sure to agree with ops::is_close, and leaves the rest to the next.
class IsClose : public ops::Functor<"is_close", 2> {
 public:
  using VectorTypes = ops::TypeList<int8_t, uint8_t, int32_t, int64_t, F16, BF16, float, double>;
  using ScalarTypes = WithWidePairs<uint64_t, C64, C128>;
  static constexpr bool kAlsoCounts = true;  // the report mostly needs only the number of mismatches
  template <class T>
  using Lane = std::conditional_t<sizeof(T) <= 2, float, T>;

  struct Attributes {
    double rtol;
    double atol;
    ops::Flag equal_nan;
  };

  TOLERA_ELEMENT explicit IsClose(const Attributes& attributes)
      : exactly_{attributes.rtol, attributes.atol, attributes.equal_nan},
        plainly_{std::fmin(exactly_.rtol, DBL_MAX), exactly_.atol},
        sure_{lower_bound(exactly_.rtol), lower_bound(exactly_.atol)},
        // An infinite rtol times 0 would be NaN, and hide the doubt.
        doubtful_{exactly_.rtol > 0x1p120 ? 0 : upper_bound(exactly_.rtol),
                  exactly_.rtol > 0x1p120 ? INFINITY : upper_bound(exactly_.atol)} {}

  template <class A, class E>
  TOLERA_ELEMENT auto operator()(A a, E e) const {
    using T = std::conditional_t<std::is_same_v<A, E>, ln::LaneOf<A>, void>;
    if constexpr (std::is_same_v<T, float>) {
      return on_floats(a, e);
    } else if constexpr (std::is_same_v<T, double>) {
      return or_both_nan(on_doubles(a, e), a, e);
    } else if constexpr (std::is_same_v<T, int32_t>) {
      return ln::InDoubles(plainly_, a, e);
    } else if constexpr (std::is_same_v<T, int64_t>) {
      return on_integers(a, e);
    } else {
      return exactly_(a, e);
    }
  }

 private:
  struct Exactly {
    double rtol;
    double atol;
    bool equal_nan;

    template <class A, class E>
    TOLERA_ELEMENT bool operator()(A a, E e) const {
      return ops::is_close(ops::exact(a), ops::exact(e), rtol, atol, equal_nan);
    }
  };

  // For doubles whose gap neither overflows nor comes near underflow.
  struct Plainly {
    double rtol;
    double atol;

    template <class V>
    TOLERA_ELEMENT auto operator()(V a, V e) const {
      const V gap = ln::Abs(ln::Sub(a, e));
      const V allowed = ln::FusedMulAdd(ln::Splat<V>(rtol), ln::Abs(e), ln::Splat<V>(atol));
      // An infinite e makes the allowance infinite, which must not accept an infinite gap.
      return ln::Or(ln::Eq(a, e), ln::And(ln::Le(gap, allowed), ln::Le(gap, ln::Splat<V>(DBL_MAX))));
    }
  };

  struct Bound {
    float rtol;
    float atol;

    template <class V>
    TOLERA_ELEMENT V allowed(V size) const {
      return ln::MulAdd(ln::Splat<V>(rtol), size, ln::Splat<V>(atol));
    }
  };

  // The margin of 2^-20 covers the four roundings of f32 that lie between a bound and a verdict.
  TOLERA_ELEMENT static float lower_bound(double tolerance) {
    return tolerance < 2 * FLT_MIN ? 0 : static_cast<float>(std::fmin(tolerance, FLT_MAX) * (1 - 0x1p-20));
  }
  TOLERA_ELEMENT static float upper_bound(double tolerance) {
    if (tolerance > 0x1p126) return INFINITY;
    return tolerance == 0 ? 0 : static_cast<float>(std::fmax(tolerance, FLT_MIN) * (1 + 0x1p-20));
  }

  template <class V>
  TOLERA_ELEMENT auto on_floats(V a, V e) const {
    const V gap = ln::Abs(ln::Sub(a, e));
    const V size = ln::Abs(e);
    const V most_allowed = doubtful_.allowed(size);
    const auto sure = ln::Lt(gap, sure_.allowed(size));
    if (ln::All<V>(ln::Or(sure, ln::Lt(most_allowed, gap)))) [[likely]] {
      return sure;
    }
    // What is left is not finite, or equal at zero tolerance, or too near the threshold for f32.
    const auto close = ln::Or(sure, ln::Eq(a, e));
    const bool in_doubt = ln::Any<V>(ln::AndNot(close, ln::Le(gap, most_allowed)));
    return or_both_nan(in_doubt ? ln::InDoubles(plainly_, a, e) : close, a, e);
  }

  template <class V>
  TOLERA_ELEMENT auto on_doubles(V a, V e) const {
    const V gap = ln::Abs(ln::Sub(a, e));
    const auto tiny = ln::AndNot(ln::Eq(a, e), ln::Lt(gap, ln::Splat<V>(ops::kSmallestPlainGap)));
    if (ln::Any<V>(ln::Or(tiny, ln::Lt(ln::Splat<V>(DBL_MAX), gap))) || exactly_.rtol > DBL_MAX) [[unlikely]] {
      return ln::PerLane(exactly_, a, e);
    }
    return plainly_(a, e);
  }

  template <class V>
  TOLERA_ELEMENT auto on_integers(V a, V e) const {
    const auto near_a = ln::ToDouble(a);
    const auto near_e = ln::ToDouble(e);
    using Doubles = std::remove_const_t<decltype(near_a)>;
    const Doubles reach = ln::Add(ln::Abs(near_a), ln::Abs(near_e));
    if (!ln::Any<Doubles>(ln::Le(ln::Splat<Doubles>(0x1p53), reach))) return ln::MaskFor<V>(plainly_(near_a, near_e));
    // These doubles were rounded, so they can only confirm a pair that is well within the allowance.
    const Doubles most_gap = ln::MulAdd(reach, ln::Splat<Doubles>(0x1p-48), ln::Abs(ln::Sub(near_a, near_e)));
    const Doubles allowed =
        ln::MulAdd(ln::Splat<Doubles>(plainly_.rtol), ln::Abs(near_e), ln::Splat<Doubles>(plainly_.atol));
    const auto close = ln::Or(ln::Eq(a, e), ln::MaskFor<V>(ln::Lt(most_gap, allowed)));
    return ln::Any<V>(ln::Not(close)) ? ln::PerLane(exactly_, a, e) : close;
  }

  template <class Mask, class V>
  TOLERA_ELEMENT Mask or_both_nan(Mask close, V a, V e) const {
    return exactly_.equal_nan ? ln::Or(close, ln::And(ln::IsNaN(a), ln::IsNaN(e))) : close;
  }

  Exactly exactly_;
  Plainly plainly_;
  Bound sure_;
  Bound doubtful_;
};

struct Differs : ops::Functor<"equal", 2, ops::Loop::kNoneTrue> {
  using VectorTypes = ops::TypeList<Bool, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, F16,
                                    BF16, float, double>;
  using ScalarTypes = WithWidePairs<C64, C128>;

  template <class A, class B>
  TOLERA_ELEMENT auto operator()(A a, B b) const {
    if constexpr (std::is_same_v<A, B>) {
      return ln::Not(ln::Eq(a, b));
    } else {
      return !(ops::exact(a) == ops::exact(b));
    }
  }
};

// On purpose not the closeness rule: it rounds to f32 at each step, and a comparison with NaN is false.
struct DataCompare : ops::Functor<"data_compare", 2, ops::Loop::kCount> {
  using VectorTypes = ops::TypeList<int8_t, uint8_t, int32_t, F16, BF16, float>;
  template <class T>
  using Lane = float;
  struct Attributes {
    double atol;
    double rtol;
  };
  float atol;
  float rtol;

  TOLERA_ELEMENT explicit DataCompare(const Attributes& attributes)
      : atol(static_cast<float>(attributes.atol)), rtol(static_cast<float>(attributes.rtol)) {}

  template <class V>
  TOLERA_ELEMENT auto operator()(V x1, V x2) const {
    return ln::Lt(ln::Add(ln::Splat<V>(atol), ln::Mul(ln::Splat<V>(rtol), ln::Abs(x2))), ln::Abs(ln::Sub(x1, x2)));
  }
};

using ClosenessFunctors = ops::TypeList<IsClose, Differs, DataCompare>;

}  // namespace tolera::TOLERA_LANES
