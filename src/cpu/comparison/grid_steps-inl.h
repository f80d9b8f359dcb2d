// Distances in representable values (ULPs), lane by lane. Included once per target.

namespace tolera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Bits = ln::Vec<hwy::MakeUnsigned<T>>;

template <class V>
HWY_INLINE auto bits_of(V value) {
  return hn::BitCast(hn::RebindToUnsigned<hn::DFromV<V>>(), value);
}

template <class V>
HWY_INLINE auto largest_lane(V lanes) {
  return hn::GetLane(hn::MaxOfLanes(hn::DFromV<V>(), lanes));
}

template <class V>
HWY_INLINE double sum_of_lanes(V lanes) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), lanes));
}

// The grid of a float format narrower than T: steps_from_zero() on lanes of T.
template <class T>
class NarrowGrid {
 public:
  using V = ln::Vec<T>;

  HWY_INLINE explicit NarrowGrid(FloatFormat format)
      : dropped_bits_(kMantissaBits - format.mantissa_bits),
        smallest_normal_(ln::Splat<V>(power_of_two(format.min_exponent))) {}

  HWY_INLINE Bits<T> steps_from_zero(V magnitude) const {
    const Bits<T> binade = bits_of(binade_of(magnitude));
    const Bits<T> rounder = bits_of(rounder_of(magnitude));
    const Bits<T> significand = hn::Sub(bits_of(hn::Add(magnitude, rounder_of(magnitude))), rounder);
    return hn::Add(significand, hn::ShiftRightSame(hn::Sub(binade, bits_of(smallest_normal_)), dropped_bits_));
  }

  HWY_INLINE V nearest(V magnitude) const {
    return hn::Sub(hn::Add(magnitude, rounder_of(magnitude)), rounder_of(magnitude));
  }

  HWY_INLINE V truncated(V magnitude) const {
    const V step = hn::Mul(rounder_of(magnitude), ln::Splat<V>(std::numeric_limits<T>::epsilon()));
    const V rounded = nearest(magnitude);
    return hn::Sub(rounded, hn::IfThenElseZero(hn::Gt(rounded, magnitude), step));
  }

 private:
  static constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;

  HWY_INLINE V binade_of(V magnitude) const {
    return hn::Max(hn::And(magnitude, ln::Splat<V>(INFINITY)), smallest_normal_);
  }

  // The power of two whose last place is one step of the grid, so that adding it rounds to the grid.
  HWY_INLINE V rounder_of(V magnitude) const {
    return hn::Mul(binade_of(magnitude), ln::Splat<V>(power_of_two(dropped_bits_)));
  }

  int dropped_bits_;
  V smallest_normal_;
};

// From each value's steps from zero, and a lane whose sign bit says whether the two lie on opposite sides of it.
template <class U, class V>
HWY_INLINE U steps_apart(U a, U e, V sign_differs) {
  const hn::RebindToSigned<hn::DFromV<U>> signed_tag;
  const auto difference = hn::Abs(hn::BitCast(signed_tag, hn::Sub(a, e)));
  const auto sum = hn::BitCast(signed_tag, hn::Add(a, e));
  return bits_of(hn::IfNegativeThenElse(hn::BitCast(signed_tag, sign_differs), sum, difference));
}

}  // namespace tolera::HWY_NAMESPACE
