// The sums and bounds of a block, lane by lane. Included once per target.
//
// Note [Bounds of the survey]. Lanes round, but the report's maxima are exact. So the survey only bounds them from
// above, and a block whose bound beats a record is looked at again. A subtraction is exact when the gap is at most half
// of a value; every other gap, and every modulus, gets a margin.

namespace tolera::HWY_NAMESPACE {

// Not HWY_INLINE: add_terms is compiled for no target, so these can melt into it only once it has melted into a loop.
struct FusedLanes {
  template <class V>
  static void add(V& sum, const V& x) {
    sum = hn::Add(sum, x);
  }
  template <class V>
  static void add(V& sum, const V& x, const V& y) {
    sum = hn::MulAdd(x, y, sum);
  }
  template <class V>
  static void add(V& sum, const tally::ComplexOf<V>& x, const tally::ComplexOf<V>& y) {
    sum = hn::MulAdd(x.real, y.real, hn::MulAdd(x.imag, y.imag, sum));
  }
};

// Adds the sign bits of `value` to `signs` where `size` is not zero.
template <class U, class V>
HWY_INLINE U add_signs_where(U signs, V value, V size) {
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  if constexpr (std::is_same_v<ln::LaneOf<V>, float>) {
    return hn::Or(signs, U{_mm256_sign_epi32(bits_of(value).raw, bits_of(size).raw)});
  }
#endif
  return hn::OrAnd(signs, bits_of(value), hn::Sub(ln::Splat<U>(0), bits_of(size)));
}

// Counts -0 as negative. `so_far` starts as 0, and its value matters only once it is negative.
template <class V>
HWY_INLINE V most_negative(V so_far, V value) {
  if constexpr (std::is_same_v<ln::LaneOf<V>, float>) {
    // As unsigned integers, negative floats are the largest, in order of magnitude.
    return hn::BitCast(hn::DFromV<V>(), hn::Max(bits_of(so_far), bits_of(value)));
  } else {
    // Only AVX-512 has that maximum for 64 bits.
    return hn::OrAnd(hn::Min(value, so_far), hn::Or(value, so_far), hn::SignBit(hn::DFromV<V>()));
  }
}

// A lane that nothing reads costs nothing, since all of this melts into one loop.
template <class T, tally::Detail kDetail = tally::Detail::kFigures, bool kIsComplex = false>
class SurveyLanes {
 public:
  using V = ln::Vec<T>;

  HWY_INLINE explicit SurveyLanes(const cpu::SurveyLimits& limits)
      : ratio_(with_margin(limits.ratio)),
        has_rtol_(limits.rtol > 0),
        slope_(has_rtol_ ? with_margin(limits.rtol) : kExactRatio) {
    tally::for_each_sum([](V& sum) HWY_ATTR { sum = ln::Splat<V>(0); }, sums_[0]);
    sums_[1] = sums_[0];
  }

  HWY_INLINE void add(V a, V e, int chain = 0) { add(a, e, hn::Abs(hn::Sub(a, e)), hn::Abs(e), chain); }

  template <class Value>
  HWY_INLINE void add(const Value& a, const Value& e, V gap, V size, int chain = 0) {
    tally::add_terms<FusedLanes>(sums_[chain], a, e, gap, size);
    max_gap_ = hn::Max(max_gap_, gap);
    // A fused multiply-add has the sign of the exact result, even when that underflows.
    ratio_signs_ = add_signs_where(ratio_signs_, ln::FusedMulSub(ln::Splat<V>(ratio_), size, gap), size);
    least_slack_ = most_negative(least_slack_, ln::FusedMulSub(ln::Splat<V>(slope_), size, gap));
  }

  HWY_INLINE void write_to(cpu::Survey& survey) const {
    const auto add_up = [](double& sum, const V& first, const V& second)
                            HWY_ATTR { sum = sum_of_lanes(hn::Add(first, second)); };
    tally::for_each_sum(add_up, survey, sums_[0], sums_[1]);
    if constexpr (kDetail == tally::Detail::kFigures) {
      survey.may_exceed_ratio = std::signbit(bit_cast<T>(largest_lane(ratio_signs_)));
    } else {
      survey.gap_sum = 0;
    }

    const T slack = bit_cast<T>(largest_lane(bits_of(least_slack_)));
    const double excess = std::signbit(slack) ? (kUnderflow - slack) * (1 + kMargin) : 0;
    // Ties with a record are common in 16-bit data, and need no closer look if the largest gap is known to be exact.
    // One that is not exact is more than half of its size, and so would show in the excess.
    const double max_gap = largest_lane(max_gap_);
    const bool is_exact = !kIsComplex && excess < max_gap * (1 - kMargin - 2 * slope_ * (1 + kMargin));
    survey.gap_bound = is_exact ? max_gap : max_gap * (1 + kMargin);
    survey.excess_bound = has_rtol_ ? excess : survey.gap_bound;
  }

 private:
  static constexpr T kExactRatio = 0.25;
  static constexpr double kMargin = 8.0 * std::numeric_limits<T>::epsilon();
  static constexpr double kUnderflow = std::numeric_limits<T>::denorm_min();

  // Where a rounded gap could lie on the line of this slope, the line is lowered.
  HWY_INLINE static T with_margin(double slope) {
    if (!kIsComplex && slope <= kExactRatio) return slope;
    return slope * (1 - kMargin) - (slope > 0 ? kUnderflow : 0);
  }

  T ratio_;
  bool has_rtol_;
  T slope_;
  tally::Sums<V> sums_[2]{};
  V max_gap_ = ln::Splat<V>(0);
  Bits<T> ratio_signs_ = bits_of(max_gap_);
  V least_slack_ = max_gap_;
};

}  // namespace tolera::HWY_NAMESPACE
