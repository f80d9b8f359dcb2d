// The survey of a block of complex numbers with parts of type T. Included once per target with vectors.

namespace tolera::HWY_NAMESPACE {

template <class T>
HWY_INLINE tally::ComplexOf<ln::Vec<T>> load_complex(const void* array, int64_t index) {
  const ln::Vec<T> first = ln::Load<T, T>(array, 2 * index);
  const ln::Vec<T> second = ln::Load<T, T>(array, 2 * index + ln::kLanes<T>);
  return {hn::ConcatEven(ln::Tag<T>(), second, first), hn::ConcatOdd(ln::Tag<T>(), second, first)};
}

// Sets bits of `vanished` where the squares are too small to give it.
template <class V>
HWY_INLINE V modulus_of(V real, V imag, V& vanished) {
  const V squares = hn::MulAdd(real, real, hn::Mul(imag, imag));
  const auto is_tiny = hn::Lt(squares, ln::Splat<V>(cpu::kSmallestSum<ln::LaneOf<V>>));
  vanished = hn::Or(vanished, hn::IfThenElseZero(is_tiny, hn::Or(real, imag)));
  return hn::Sqrt(squares);
}

// A block with parts whose squares vanish gets a sum that is not finite, like one whose squares overflow.
template <class T, class GridType>
cpu::Survey survey_complex(const void* actual, const void* expected, int64_t count, const cpu::SurveyLimits& limits) {
  using V = ln::Vec<T>;
  SurveyLanes<T, Detail::kFigures, true> lanes(limits);
  StepBound<T, GridType> steps(limits.grid);
  V max_expected = ln::Splat<V>(0);
  V vanished = max_expected;
  for (int64_t i = 0; i < count; i += ln::kLanes<T>) {
    for (int part = 0; part < 2; ++part) {
      prefetch_ahead<T>(actual, 2 * i + part * ln::kLanes<T>);
      prefetch_ahead<T>(expected, 2 * i + part * ln::kLanes<T>);
    }
    const auto a = load_complex<T>(actual, i);
    const auto e = load_complex<T>(expected, i);
    const V gap = modulus_of(hn::Sub(a.real, e.real), hn::Sub(a.imag, e.imag), vanished);
    const V size = modulus_of(e.real, e.imag, vanished);
    lanes.add(a, e, gap, size);
    steps.add(a.real, e.real);
    steps.add(a.imag, e.imag);
    max_expected = hn::Max(max_expected, size);
  }
  cpu::Survey survey;
  lanes.write_to(survey);
  survey.max_expected = largest_lane(max_expected);
  if (largest_lane(bits_of(hn::Abs(vanished))) != 0) survey.gap_squares = NAN;
  const std::optional<uint64_t> bound = steps.result(limits.steps);
  survey.max_steps = bound ? *bound : count_steps<T, T, T, GridType>(actual, expected, 2 * count, limits.grid);
  return survey;
}

template <class T, class GridType>
cpu::Surveyor complex_surveyor() {
  return {kDTypeOf<T>, kDTypeOf<Complex<T>>, kDTypeOf<Complex<T>>, survey_complex<T, GridType>};
}

}  // namespace tolera::HWY_NAMESPACE
