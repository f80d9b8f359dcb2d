// The fused pass of the report. Included once per target.

namespace tolera::HWY_NAMESPACE {

// Stand for a grid that is known only at run time, and for the integers.
struct AnyNarrowFloat {};
struct Integers {};

template <class V>
HWY_INLINE auto largest_lane(V lanes) {
  return hn::GetLane(hn::MaxOfLanes(hn::DFromV<V>(), lanes));
}

template <class V>
HWY_INLINE double sum_of_lanes(V lanes) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), lanes));
}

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
};

// The sums and bounds of a block, lane by lane.
template <class T>
class SurveyLanes {
 public:
  using V = ln::Vec<T>;

  HWY_INLINE explicit SurveyLanes(const cpu::SurveyLimits& limits)
      : ratio_(ln::Splat<V>(limits.ratio < kExactRatio ? limits.ratio : limits.ratio * (1 - kMargin))),
        rtol_(ln::Splat<V>(limits.rtol)) {
    tally::for_each_sum([](V& sum) HWY_ATTR { sum = ln::Splat<V>(0); }, sums_);
  }

  HWY_INLINE void add(V a, V e) {
    const V gap = hn::Abs(hn::Sub(a, e));
    const V size = hn::Abs(e);
    tally::add_terms<FusedLanes>(sums_, a, e, gap, size);
    max_gap_ = hn::Max(max_gap_, gap);
    max_far_gap_ = hn::Max(max_far_gap_, hn::NegMulAdd(ln::Splat<V>(kExactRatio), size, gap));
    // A fused multiply-add has the sign of the exact result, even when that underflows.
    // As unsigned integers, negative floats are the largest, in order of magnitude.
    const V ratio_slack = hn::IfThenElseZero(hn::Gt(size, ln::Splat<V>(0)), ln::FusedMulSub(ratio_, size, gap));
    ratio_signs_ = hn::Or(ratio_signs_, bits_of(ratio_slack));
    least_slack_ = hn::Max(least_slack_, bits_of(ln::FusedMulSub(rtol_, size, gap)));
  }

  HWY_INLINE void write_to(cpu::Survey& survey) const {
    tally::for_each_sum([](double& sum, const V& lanes) HWY_ATTR { sum = sum_of_lanes(lanes); }, survey, sums_);
    // Ties with a record are common in 16-bit data. They need no closer look if the largest gap is known to be exact.
    const double max_gap = largest_lane(max_gap_);
    survey.gap_bound = largest_lane(max_far_gap_) < max_gap * kExactRatio ? max_gap : max_gap * (1 + kMargin);
    survey.may_exceed_ratio = std::signbit(bit_cast<T>(largest_lane(ratio_signs_)));
    if (const T slack = bit_cast<T>(largest_lane(least_slack_)); std::signbit(slack)) {
      constexpr double kUnderflow = std::numeric_limits<T>::denorm_min();
      survey.excess_bound = hn::GetLane(rtol_) == 0 ? survey.gap_bound : (kUnderflow - slack) * (1 + kMargin);
    }
  }

 private:
  // A subtraction is exact when the gap is at most half of a value. Other gaps may be rounded, and get the margin.
  static constexpr double kExactRatio = 0.25;
  static constexpr double kMargin = 8.0 * std::numeric_limits<T>::epsilon();

  V ratio_;
  V rtol_;
  tally::Sums<V> sums_{};
  V max_gap_ = ln::Splat<V>(0);
  V max_far_gap_ = max_gap_;
  Bits<T> ratio_signs_ = bits_of(max_gap_);
  Bits<T> least_slack_ = ratio_signs_;
};

// The bit patterns of floats of type Float, in unsigned lanes.
template <class Float>
struct Patterns {
  using Word = hwy::UnsignedFromSize<sizeof(Float)>;
  using U = ln::Vec<Word>;
  static constexpr Word kMagnitude = std::numeric_limits<Word>::max() >> 1;
  static constexpr int kMantissaBits = float_format(kDTypeOf<Float>).mantissa_bits;
  static constexpr Word kInfinity = kMagnitude >> kMantissaBits << kMantissaBits;

  HWY_INLINE static U magnitude(U bits) { return hn::And(bits, ln::Splat<U>(kMagnitude)); }

  // Signed, because only AVX-512 compares unsigned lanes.
  HWY_INLINE static auto exceeds(U bits, Word limit) {
    const hn::RebindToSigned<ln::Tag<Word>> d;
    return ln::MaskFor<U>(hn::Gt(hn::BitCast(d, magnitude(bits)), hn::Set(d, limit)));
  }

  // Counts the lanes that are not finite, and then clears them: a pair of zeros changes no figure.
  HWY_INLINE static void set_nonfinite_aside(U& a, U& e, cpu::Survey& survey) {
    const auto a_nan = exceeds(a, kInfinity);
    const auto e_nan = exceeds(e, kInfinity);
    const auto a_inf = hn::Eq(magnitude(a), ln::Splat<U>(kInfinity));
    const auto e_inf = hn::Eq(magnitude(e), ln::Splat<U>(kInfinity));
    const auto nonfinite = exceeds(hn::Max(magnitude(a), magnitude(e)), kInfinity - 1);
    survey.actual_nan += ln::Count<U>(a_nan);
    survey.expected_nan += ln::Count<U>(e_nan);
    survey.actual_inf += ln::Count<U>(a_inf);
    survey.expected_inf += ln::Count<U>(e_inf);
    survey.both_nan += ln::Count<U>(hn::And(a_nan, e_nan));
    survey.same_infinity += ln::Count<U>(hn::And(a_inf, hn::Eq(a, e)));
    survey.nonfinite += ln::Count<U>(nonfinite);
    a = hn::IfThenZeroElse(nonfinite, a);
    e = hn::IfThenZeroElse(nonfinite, e);
  }
};

// bf16 is the top half of an f32, so its steps can be counted in f32's and shifted once per block.
template <class GridType>
inline constexpr int kStepShift = std::is_same_v<GridType, BF16> ? 16 : 0;

template <class T, class Stored, class GridType>
HWY_INLINE Bits<T> steps_of(Bits<T> magnitude, const NarrowGrid<T>& grid) {
  if constexpr (std::is_same_v<Stored, GridType> && !std::is_same_v<Stored, F16>) {
    return magnitude;
  } else {
    return hn::ShiftLeft<kStepShift<GridType>>(grid.steps_from_zero(hn::BitCast(ln::Tag<T>(), magnitude)));
  }
}

// For any pair that lanes of type T hold.
template <class T, class A, class E, class GridType, bool kAnyValues>
cpu::Survey survey_block(const void* actual, const void* expected, int64_t count, const cpu::SurveyLimits& limits) {
  using P = Patterns<T>;
  const NarrowGrid<T> grid(float_format(limits.grid.value_or(DType::kF16)));
  cpu::Survey survey;
  SurveyLanes<T> lanes(limits);
  Bits<T> max_expected = ln::Splat<Bits<T>>(0);
  Bits<T> max_steps = max_expected;
  for (int64_t i = 0; i < count; i += ln::kLanes<T>) {
    prefetch_ahead<A>(actual, i);
    prefetch_ahead<E>(expected, i);
    Bits<T> a = bits_of(ln::Load<T, A>(actual, i));
    Bits<T> e = bits_of(ln::Load<T, E>(expected, i));
    if constexpr (kAnyValues) P::set_nonfinite_aside(a, e, survey);
    lanes.add(hn::BitCast(ln::Tag<T>(), a), hn::BitCast(ln::Tag<T>(), e));
    max_expected = hn::Max(max_expected, P::magnitude(e));
    if constexpr (!std::is_same_v<GridType, Integers>) {
      max_steps = hn::Max(max_steps, steps_apart(steps_of<T, A, GridType>(P::magnitude(a), grid),
                                                 steps_of<T, E, GridType>(P::magnitude(e), grid), hn::Xor(a, e)));
    }
  }
  lanes.write_to(survey);
  survey.max_expected = bit_cast<T>(largest_lane(max_expected));
  survey.max_steps = largest_lane(max_steps) >> kStepShift<GridType>;
  return survey;
}

template <class T, class A, class E, class GridType>
cpu::Surveyor surveyor() {
  return {survey_block<T, A, E, GridType, false>, survey_block<T, A, E, GridType, true>};
}

#if HWY_NATIVE_FMA
// Half of a vector of 16-bit floats, in whichever order is cheapest.
template <class Small, bool kSecond>
HWY_INLINE ln::Vec<float> half_of(ln::Vec<uint16_t> bits) {
  if constexpr (std::is_same_v<Small, BF16>) {
    const Bits<float> pairs = hn::BitCast(ln::Tag<uint32_t>(), bits);
    return hn::BitCast(ln::Tag<float>(),
                       kSecond ? hn::And(pairs, ln::Splat<Bits<float>>(0xffff0000)) : hn::ShiftLeft<16>(pairs));
  } else {
    const hn::Half<ln::Tag<uint16_t>> half;
    const auto words = kSecond ? hn::UpperHalf(half, bits) : hn::LowerHalf(half, bits);
    return hn::PromoteTo(ln::Tag<float>(), hn::BitCast(hn::Rebind<hwy::float16_t, ln::Tag<float>>(), words));
  }
}

HWY_INLINE uint16_t largest_word(ln::Vec<uint16_t> words) {
  const Bits<float> pairs = hn::BitCast(ln::Tag<uint32_t>(), words);
  return largest_lane(hn::Max(pairs, hn::ShiftLeft<16>(pairs))) >> 16;
}

// For two tensors of one 16-bit dtype, where arithmetic and not memory sets the pace: whatever can be read off the bit
// patterns is done on twice as many lanes.
template <class Small, bool kAnyValues>
cpu::Survey survey_small_block(const void* actual, const void* expected, int64_t count,
                               const cpu::SurveyLimits& limits) {
  using P = Patterns<Small>;
  using U = typename P::U;
  cpu::Survey survey;
  SurveyLanes<float> lanes(limits);
  U max_expected = ln::Splat<U>(0);
  U max_steps = max_expected;
  for (int64_t i = 0; i < count; i += ln::kLanes<uint16_t>) {
    prefetch_ahead<Small>(actual, i);
    prefetch_ahead<Small>(expected, i);
    U a = ln::Load<uint16_t, uint16_t>(actual, i);
    U e = ln::Load<uint16_t, uint16_t>(expected, i);
    if constexpr (kAnyValues) P::set_nonfinite_aside(a, e, survey);
    if constexpr (std::is_same_v<Small, F16> && !kAnyValues) {
      // Converting from memory saves taking the vector apart.
      const int64_t second = i + ln::kLanes<float>;
      lanes.add(ln::Load<float, F16>(actual, i), ln::Load<float, F16>(expected, i));
      lanes.add(ln::Load<float, F16>(actual, second), ln::Load<float, F16>(expected, second));
    } else {
      lanes.add(half_of<Small, false>(a), half_of<Small, false>(e));
      lanes.add(half_of<Small, true>(a), half_of<Small, true>(e));
    }
    max_expected = hn::Max(max_expected, P::magnitude(e));
    max_steps = hn::Max(max_steps, steps_apart(P::magnitude(a), P::magnitude(e), hn::Xor(a, e)));
  }
  lanes.write_to(survey);
  survey.max_expected = widen(Small{largest_word(max_expected)});
  survey.max_steps = largest_word(max_steps);
  return survey;
}

template <class Small>
std::optional<cpu::Surveyor> small_float_surveyor(DType actual, DType expected) {
  constexpr DType kSmall = kDTypeOf<Small>;
  if (actual == kSmall && expected == kSmall)
    return {{survey_small_block<Small, false>, survey_small_block<Small, true>}};
  if (actual == kSmall && expected == DType::kF32) return surveyor<float, Small, float, Small>();
  if (actual == DType::kF32 && expected == kSmall) return surveyor<float, float, Small, Small>();
  return std::nullopt;
}

inline std::optional<cpu::Surveyor> direct_surveyor(DType actual, DType expected) {
  if (actual == DType::kF32 && expected == DType::kF32) return surveyor<float, float, float, float>();
  if (actual == DType::kF16 || expected == DType::kF16) return small_float_surveyor<F16>(actual, expected);
  return small_float_surveyor<BF16>(actual, expected);
}
#else
// Without a fused multiply-add in hardware, f32 lanes would gain nothing.
inline std::optional<cpu::Surveyor> direct_surveyor(DType /*actual*/, DType /*expected*/) { return std::nullopt; }
#endif

inline cpu::Surveyor double_surveyor(cpu::Grid grid) {
  if (!grid) return surveyor<double, double, double, Integers>();
  return grid == DType::kF64 ? surveyor<double, double, double, double>()
                             : surveyor<double, double, double, AnyNarrowFloat>();
}

}  // namespace tolera::HWY_NAMESPACE
