// The survey of a block of real numbers, in lanes that hold each value. Included once per target.

namespace tolera::HWY_NAMESPACE {

using tally::Detail;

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

template <class T, class A, class E>
HWY_NOINLINE double sum_products(const void* actual, const void* expected, int64_t count) {
  using V = ln::Vec<T>;
  constexpr int kChains = 4;
  V sums[kChains];
  for (V& sum : sums) sum = ln::Splat<V>(0);
  for (int64_t i = 0; i < count; i += kChains * ln::kLanes<T>) {
#pragma GCC unroll 4
    for (int k = 0; k < kChains; ++k) {
      const int64_t at = i + k * ln::kLanes<T>;
      sums[k] = hn::MulAdd(ln::Load<T, A>(actual, at), ln::Load<T, E>(expected, at), sums[k]);
    }
  }
  return sum_of_lanes(hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
}

// The products follow from the three sums of squares, and without cancelling as long as the sides are alike. That
// spares the loop a lane. Call it last: a vector that outlives a call is kept in memory throughout.
template <class T, class A, class E>
HWY_INLINE void derive_products(const void* actual, const void* expected, int64_t count, cpu::Survey& survey) {
  const bool are_alike = 16 * survey.gap_squares <= survey.expected_squares;
  survey.products = are_alike ? (survey.actual_squares + survey.expected_squares - survey.gap_squares) / 2
                              : sum_products<T, A, E>(actual, expected, count);
}

template <class Double>
HWY_INLINE ln::Vec<float> load_as_floats(const void* doubles, int64_t index) {
  const hn::Rebind<float, ln::Tag<Double>> half;
  return Combine(ln::Tag<float>(), hn::DemoteTo(half, ln::Load<Double, Double>(doubles, index + ln::kLanes<double>)),
                 hn::DemoteTo(half, ln::Load<Double, Double>(doubles, index)));
}

// A value that has become 0, or twice what it was, has a ratio of just 1, which the survey's margin cannot tell from a
// record of 1. Quantised data has one in nearly every block.
template <class T, class A, class E>
HWY_NOINLINE bool has_ratio_over_one(const void* actual, const void* expected, int64_t count) {
  using V = ln::Vec<T>;
  const V zero = ln::Splat<V>(0);
  V least = zero;
  for (int64_t i = 0; i < count; i += ln::kLanes<T>) {
    const V e = ln::Load<T, E>(expected, i), size = hn::Abs(e);
    const V along_e = hn::Xor(ln::Load<T, A>(actual, i), hn::Xor(e, size));
    const V room = hn::Min(along_e, hn::MulSub(ln::Splat<V>(2), size, along_e));
    least = hn::Min(least, hn::IfThenZeroElse(hn::Eq(e, zero), room));
  }
  return ln::Any<V>(hn::Lt(least, zero));
}

template <class T, class A, class E, class GridType, Detail kDetail = Detail::kFigures>
cpu::Survey survey_finite(const void* actual, const void* expected, int64_t count, const cpu::SurveyLimits& limits) {
  using V = ln::Vec<T>;
  SurveyLanes<T, kDetail> lanes(limits);
  // Floats are fine enough to bound the steps of 16 bits, and one vector of them serves two of doubles.
  constexpr bool kStepsInFloats = std::is_same_v<T, double> && sizeof(A) == 2;
  constexpr int kChains = kStepsInFloats ? 2 : 1;
  using StepGrid = std::conditional_t<kStepsInFloats && std::is_same_v<A, BF16>, BF16, GridType>;
  StepBound<std::conditional_t<kStepsInFloats, float, T>, StepGrid> steps(limits.grid);
  V max_expected = ln::Splat<V>(0);
  for (int64_t start = 0; start < count; start += kChains * ln::kLanes<T>) {
    prefetch_ahead<A>(actual, start);
    prefetch_ahead<E>(expected, start);
#pragma GCC unroll 2
    for (int chain = 0; chain < kChains; ++chain) {
      const V a = ln::Load<T, A>(actual, start + chain * ln::kLanes<T>);
      const V e = ln::Load<T, E>(expected, start + chain * ln::kLanes<T>);
      lanes.add(a, e, chain);
      if constexpr (!kStepsInFloats) steps.add(a, e);
      max_expected = hn::Max(max_expected, hn::Abs(e));
    }
    if constexpr (kStepsInFloats) steps.add(ln::Load<float, A>(actual, start), load_as_floats<E>(expected, start));
  }
  cpu::Survey survey;
  lanes.write_to(survey);
  survey.max_expected = largest_lane(max_expected);
  if constexpr (kDetail == Detail::kFigures) {
    const bool fits_lanes = !kStepsInFloats || survey.max_expected < std::numeric_limits<float>::max();
    const std::optional<uint64_t> bound = fits_lanes ? steps.result(limits.steps) : std::nullopt;
    survey.max_steps = bound ? *bound : count_steps<T, A, E, GridType>(actual, expected, count, limits.grid);
    if (survey.may_exceed_ratio && limits.ratio == 1) {
      survey.may_exceed_ratio = has_ratio_over_one<T, A, E>(actual, expected, count);
    }
  }
  if constexpr (std::is_same_v<GridType, Integers>) {
    survey.gap_bound = std::floor(survey.gap_bound);
    survey.excess_bound = std::min(survey.excess_bound, survey.gap_bound);
  }
  derive_products<T, A, E>(actual, expected, count, survey);
  return survey;
}

template <class T, class A, class E, class GridType>
cpu::Survey survey_any(const void* actual, const void* expected, int64_t count, const cpu::SurveyLimits& limits) {
  using V = ln::Vec<T>;
  cpu::Survey survey;
  SurveyLanes<T> lanes(limits);
  StepCounter<T, GridType> steps(limits.grid);
  V max_expected = ln::Splat<V>(0);
  for (int64_t i = 0; i < count; i += ln::kLanes<T>) {
    prefetch_ahead<A>(actual, i);
    prefetch_ahead<E>(expected, i);
    Bits<T> a_bits = bits_of(ln::Load<T, A>(actual, i));
    Bits<T> e_bits = bits_of(ln::Load<T, E>(expected, i));
    Patterns<T>::set_nonfinite_aside(a_bits, e_bits, survey);
    const V a = hn::BitCast(ln::Tag<T>(), a_bits);
    const V e = hn::BitCast(ln::Tag<T>(), e_bits);
    lanes.add(a, e);
    steps.add(a, e);
    max_expected = hn::Max(max_expected, hn::Abs(e));
  }
  lanes.write_to(survey);
  survey.max_expected = largest_lane(max_expected);
  survey.max_steps = steps.largest();
  return survey;
}

template <class T, class A, class E, class GridType>
cpu::Surveyor surveyor() {
  cpu::Surveyor result{kDTypeOf<T>, kDTypeOf<A>, kDTypeOf<E>, survey_finite<T, A, E, GridType>};
  if constexpr (!std::is_same_v<GridType, Integers>) result.for_any_values = survey_any<T, A, E, GridType>;
  return result;
}

}  // namespace tolera::HWY_NAMESPACE
