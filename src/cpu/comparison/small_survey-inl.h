// The survey of two tensors of one float dtype of 16 or 8 bits, where arithmetic and not memory sets the pace: whatever
// can be read off the bit patterns is done on two or four times as many lanes. Included once per target with vectors.

namespace tolera::HWY_NAMESPACE {

template <class Small, bool kAnyValues, Detail kDetail = Detail::kFigures>
cpu::Survey survey_words(const void* actual, const void* expected, int64_t count, const cpu::SurveyLimits& limits) {
  using P = Patterns<Small>;
  using U = typename P::U;
  cpu::Survey survey;
  SurveyLanes<float, kDetail> lanes(limits);
  // A verdict takes so few steps that it would wait for its sums, and leaves registers for a second chain of them.
  constexpr int kSecondChain = kDetail == Detail::kVerdict ? 1 : 0;
  U max_expected = ln::Splat<U>(0);
  U max_steps = max_expected;
  for (int64_t i = 0; i < count; i += ln::kLanes<uint16_t>) {
    prefetch_ahead<Small>(actual, i);
    prefetch_ahead<Small>(expected, i);
    U a = ln::Load<uint16_t, uint16_t>(actual, i);
    U e = ln::Load<uint16_t, uint16_t>(expected, i);
    if constexpr (kAnyValues) P::set_nonfinite_aside(a, e, survey);
    max_expected = hn::Max(max_expected, P::magnitude(e));
    max_steps = hn::Max(max_steps, steps_apart(P::magnitude(a), P::magnitude(e), hn::Xor(a, e)));
    if constexpr (std::is_same_v<Small, F16> && !kAnyValues) {
      // Converting from memory saves taking the vector apart.
      const int64_t second = i + ln::kLanes<float>;
      lanes.add(ln::Load<float, F16>(actual, i), ln::Load<float, F16>(expected, i));
      lanes.add(ln::Load<float, F16>(actual, second), ln::Load<float, F16>(expected, second), kSecondChain);
    } else {
      lanes.add(half_of<Small, false>(a), half_of<Small, false>(e));
      lanes.add(half_of<Small, true>(a), half_of<Small, true>(e), kSecondChain);
    }
  }
  lanes.write_to(survey);
  survey.max_expected = hn::GetLane(half_of<Small, false>(ln::Splat<U>(largest_unsigned<uint16_t>(max_expected))));
  if constexpr (kDetail == Detail::kFigures) survey.max_steps = largest_unsigned<uint16_t>(max_steps);
  if constexpr (!kAnyValues) derive_products<float, Small, Small>(actual, expected, count, survey);
  return survey;
}

template <class Small>
cpu::Survey survey_bytes(const void* actual, const void* expected, int64_t count, const cpu::SurveyLimits& limits) {
  using F = ByteFloats<Small>;
  using U = ln::Vec<uint8_t>;
  SurveyLanes<float> lanes(limits);
  for (int64_t i = 0; i < count; i += ln::kLanes<uint16_t>) {
    prefetch_ahead<Small>(actual, i);
    prefetch_ahead<Small>(expected, i);
    const auto a = F::as_f16(actual, i);
    const auto e = F::as_f16(expected, i);
    lanes.add(half_of<F16, false>(a), half_of<F16, false>(e));
    lanes.add(half_of<F16, true>(a), half_of<F16, true>(e));
  }
  cpu::Survey survey;
  lanes.write_to(survey);
  tally::scale_sums(survey, F::kFactor);
  survey.gap_bound *= F::kFactor;
  survey.excess_bound *= F::kFactor;

  // A loop of its own, since the one above needs every register.
  U max_actual = ln::Splat<U>(0);
  U max_expected = max_actual;
  U max_steps = max_actual;
  for (int64_t i = 0; i < count; i += ln::kLanes<uint8_t>) {
    const U a = ln::Load<uint8_t, uint8_t>(actual, i);
    const U e = ln::Load<uint8_t, uint8_t>(expected, i);
    max_actual = hn::Max(max_actual, F::rank(a));
    max_expected = hn::Max(max_expected, F::rank(e));
    max_steps = hn::Max(max_steps, steps_apart(F::rank(a), F::rank(e), hn::Xor(a, e)));
  }
  survey.max_expected = widen(Small{largest_unsigned<uint8_t>(max_expected)});
  survey.max_steps = largest_unsigned<uint8_t>(max_steps);
  if (largest_unsigned<uint8_t>(hn::Max(max_actual, max_expected)) > F::kLargestPlain) survey.gap_squares = NAN;
  return survey;
}

}  // namespace tolera::HWY_NAMESPACE
