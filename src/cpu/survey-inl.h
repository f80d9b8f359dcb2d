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

// Counts the lanes that are not finite, and then clears them: a pair of zeros changes no figure.
template <class V>
HWY_INLINE auto set_nonfinite_aside(V& a, V& e, cpu::Survey& survey) {
  const V infinity = ln::Splat<V>(INFINITY);
  const auto a_nan = ln::IsNaN(a);
  const auto e_nan = ln::IsNaN(e);
  const auto a_inf = hn::Eq(hn::Abs(a), infinity);
  const auto e_inf = hn::Eq(hn::Abs(e), infinity);
  const auto nonfinite = hn::Or(hn::Or(a_nan, e_nan), hn::Or(a_inf, e_inf));
  survey.actual_nan += ln::Count<V>(a_nan);
  survey.expected_nan += ln::Count<V>(e_nan);
  survey.actual_inf += ln::Count<V>(a_inf);
  survey.expected_inf += ln::Count<V>(e_inf);
  survey.both_nan += ln::Count<V>(hn::And(a_nan, e_nan));
  survey.same_infinity += ln::Count<V>(hn::And(a_inf, hn::Eq(a, e)));
  survey.nonfinite += ln::Count<V>(nonfinite);
  a = hn::IfThenZeroElse(nonfinite, a);
  e = hn::IfThenZeroElse(nonfinite, e);
  return nonfinite;
}

// bf16 is the top half of an f32, so its steps can be counted in f32's and shifted once per block.
template <class Stored, class GridType>
inline constexpr int kStepShift = std::is_same_v<Stored, BF16>&& std::is_same_v<GridType, BF16> ? 16 : 0;

template <class T, class Stored, class GridType, int kShift>
HWY_INLINE Bits<T> steps_of(ln::Vec<T> magnitude, const void* array, int64_t index, const NarrowGrid<T>& grid) {
  if constexpr (!std::is_same_v<Stored, GridType>) {
    return hn::ShiftLeft<kShift>(grid.steps_from_zero(magnitude));
  } else if constexpr (std::is_same_v<Stored, F16>) {
    const Bits<T> raw = hn::PromoteTo(ln::Tag<uint32_t>(), ln::LoadRaw<T, uint16_t>(array, index));
    return hn::And(raw, ln::Splat<Bits<T>>(0x7fff));
  } else {
    return bits_of(magnitude);
  }
}

template <class T, class A, class E, class GridType, bool kAnyValues>
cpu::Survey survey_block(const void* actual, const void* expected, int64_t count, const cpu::SurveyLimits& limits) {
  using V = ln::Vec<T>;
  using U = Bits<T>;
  constexpr int kShift = kStepShift<A, GridType> | kStepShift<E, GridType>;
  constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  const V zero = ln::Splat<V>(0);
  const V ratio = ln::Splat<V>(limits.ratio);
  const V rtol = ln::Splat<V>(limits.rtol);
  const NarrowGrid<T> grid(float_format(limits.grid.value_or(DType::kF16)));

  cpu::Survey survey;
  V gap_sum = zero, gap_squares = zero, actual_squares = zero, expected_squares = zero, products = zero;
  V gap_bound = zero, max_expected = zero;
  // A fused multiply-add has the sign of the exact result, even when that underflows; these gather such signs.
  // As unsigned integers, negative floats are the largest, in order of magnitude.
  U ratio_signs = bits_of(zero), least_slack = bits_of(zero), max_steps = bits_of(zero);
  for (int64_t i = 0; i < count; i += ln::kLanes<T>) {
    prefetch_ahead<A>(actual, i);
    prefetch_ahead<E>(expected, i);
    V a = ln::Load<T, A>(actual, i);
    V e = ln::Load<T, E>(expected, i);
    auto nonfinite = hn::Lt(zero, zero);
    if constexpr (kAnyValues) nonfinite = set_nonfinite_aside(a, e, survey);

    const V difference = hn::Sub(a, e);
    const V gap = hn::Abs(difference);
    const V size = hn::Abs(e);
    gap_sum = hn::Add(gap_sum, gap);
    gap_squares = hn::MulAdd(gap, gap, gap_squares);
    actual_squares = hn::MulAdd(a, a, actual_squares);
    expected_squares = hn::MulAdd(e, e, expected_squares);
    products = hn::MulAdd(a, e, products);
    max_expected = hn::Max(max_expected, size);

    // An exact gap is left as it is: ties with a record are common in 16-bit data, and need no closer look.
    const auto is_exact = hn::And(hn::Eq(hn::Sub(a, difference), e), hn::Eq(hn::Add(difference, e), a));
    const V most_gap = hn::IfThenElse(is_exact, gap, hn::Mul(gap, ln::Splat<V>(1 + 2 * kEpsilon)));
    gap_bound = hn::Max(gap_bound, most_gap);
    const V ratio_slack = ln::FusedMulSub(ratio, size, most_gap);
    ratio_signs = hn::Or(ratio_signs, bits_of(hn::IfThenElseZero(hn::Gt(size, zero), ratio_slack)));
    least_slack = hn::Max(least_slack, bits_of(ln::FusedMulSub(rtol, size, most_gap)));

    if constexpr (!std::is_same_v<GridType, Integers>) {
      U steps = steps_apart(steps_of<T, A, GridType, kShift>(hn::Abs(a), actual, i, grid),
                            steps_of<T, E, GridType, kShift>(size, expected, i, grid), hn::Xor(a, e));
      if constexpr (kAnyValues) steps = hn::IfThenZeroElse(ln::MaskFor<U>(nonfinite), steps);
      max_steps = hn::Max(max_steps, steps);
    }
  }

  survey.gap_sum = sum_of_lanes(gap_sum);
  survey.gap_squares = sum_of_lanes(gap_squares);
  survey.actual_squares = sum_of_lanes(actual_squares);
  survey.expected_squares = sum_of_lanes(expected_squares);
  survey.products = sum_of_lanes(products);
  survey.max_expected = largest_lane(max_expected);
  survey.max_steps = largest_lane(max_steps) >> kShift;
  survey.gap_bound = largest_lane(gap_bound);
  survey.may_exceed_ratio = std::signbit(bit_cast<T>(largest_lane(ratio_signs)));
  if (const T slack = bit_cast<T>(largest_lane(least_slack)); std::signbit(slack)) {
    constexpr double kUnderflow = std::numeric_limits<T>::denorm_min();
    survey.excess_bound = limits.rtol == 0 ? -slack : (kUnderflow - slack) * (1 + 8.0 * kEpsilon);
  }
  return survey;
}

template <class T, class A, class E, class GridType>
cpu::Surveyor surveyor() {
  return {survey_block<T, A, E, GridType, false>, survey_block<T, A, E, GridType, true>};
}

template <class Small>
std::optional<cpu::Surveyor> small_float_surveyor(DType actual, DType expected) {
  constexpr DType kSmall = kDTypeOf<Small>;
  if (actual == kSmall && expected == kSmall) return surveyor<float, Small, Small, Small>();
  if (actual == kSmall && expected == DType::kF32) return surveyor<float, Small, float, Small>();
  if (actual == DType::kF32 && expected == kSmall) return surveyor<float, float, Small, Small>();
  return std::nullopt;
}

inline std::optional<cpu::Surveyor> direct_surveyor([[maybe_unused]] DType actual, [[maybe_unused]] DType expected) {
#if HWY_NATIVE_FMA
  if (actual == DType::kF32 && expected == DType::kF32) return surveyor<float, float, float, float>();
  if (actual == DType::kF16 || expected == DType::kF16) return small_float_surveyor<F16>(actual, expected);
  return small_float_surveyor<BF16>(actual, expected);
#else
  return std::nullopt;
#endif
}

inline cpu::Surveyor double_surveyor(cpu::Grid grid) {
  if (!grid) return surveyor<double, double, double, Integers>();
  return grid == DType::kF64 ? surveyor<double, double, double, double>()
                             : surveyor<double, double, double, AnyNarrowFloat>();
}

}  // namespace tolera::HWY_NAMESPACE
