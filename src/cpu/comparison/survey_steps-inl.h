// The largest distance in steps within a block: cheaply bounded as the block is read, and counted only if that bound
// beats the record. Included once per target.

namespace tolera::HWY_NAMESPACE {

// Stand for a grid that is known only at run time, and for the integers.
struct AnyNarrowFloat {};
struct Integers {};

// Exact, for finite values.
template <class T, class GridType>
class StepCounter {
 public:
  using V = ln::Vec<T>;

  HWY_INLINE explicit StepCounter(cpu::Grid grid) : grid_(float_format(grid.value_or(DType::kF16))) {}

  HWY_INLINE void add(V a, V e) {
    if constexpr (!std::is_same_v<GridType, Integers>) {
      largest_ = hn::Max(largest_, steps_apart(steps_of(hn::Abs(a)), steps_of(hn::Abs(e)), hn::Xor(a, e)));
    }
  }
  HWY_INLINE uint64_t largest() const { return largest_lane(largest_); }

 private:
  HWY_INLINE Bits<T> steps_of(V magnitude) const {
    return std::is_same_v<GridType, T> ? bits_of(magnitude) : grid_.steps_from_zero(magnitude);
  }

  NarrowGrid<T> grid_;
  Bits<T> largest_ = ln::Splat<Bits<T>>(0);
};

// Counts in the finer steps of T. One side lies on the grid, so the count on the grid is that, rounded.
template <class T, class GridType>
class StepBound {
 public:
  using V = ln::Vec<T>;

  HWY_INLINE explicit StepBound(cpu::Grid grid)
      : format_(float_format(grid.value_or(DType::kF16))), half_normal_(power_of_two(format_.min_exponent) / 2) {}

  HWY_INLINE void add(V a, V e) {
    if constexpr (kIgnoresSigns) {
      const auto difference = hn::BitCast(hn::RebindToSigned<ln::Tag<T>>(), hn::Sub(bits_of(a), bits_of(e)));
      keep_larger(bits_of(hn::Abs(difference)));
    } else if constexpr (!std::is_same_v<GridType, Integers>) {
      keep_larger(steps_apart(steps_of(hn::Abs(a)), steps_of(hn::Abs(e)), hn::Xor(a, e)));
    }
  }

  // None if the steps must be counted.
  HWY_INLINE std::optional<uint64_t> result(uint64_t limit) const {
    if constexpr (std::is_same_v<GridType, Integers>) return 0;
    const uint64_t fine_steps = largest_lane(hn::Or(largest_, high_bits_));
    // The bits of two finite values of opposite signs lie more than a binade apart.
    if (kIgnoresSigns && fine_steps >> kMantissaBits != 0) return std::nullopt;
    if constexpr (std::is_same_v<GridType, T>) return fine_steps;
    // A tie is rounded up, and so is what steps_of() or a cast to T may have rounded down.
    const int shift = kMantissaBits - format_.mantissa_bits;
    const uint64_t bound = (fine_steps + 1 + (uint64_t{1} << shift) / 2) >> shift;
    return bound <= limit ? std::optional(bound) : std::nullopt;
  }

 private:
  static constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
  // Where rounding is that of f32 or f64, few blocks hold a pair with opposite signs, or a subnormal.
  static constexpr bool kIgnoresSigns = std::is_floating_point_v<GridType>;

  // Only AVX-512 has a maximum of 64-bit integers, but those that matter are in the same order as doubles.
  // On a narrow grid all are, unless a value is so large that its square overflows, which voids the survey.
  HWY_INLINE void keep_larger(Bits<T> steps) {
    if constexpr (std::is_same_v<T, float>) {
      largest_ = hn::Max(largest_, steps);
    } else {
      largest_ = bits_of(hn::Max(hn::BitCast(ln::Tag<T>(), steps), hn::BitCast(ln::Tag<T>(), largest_)));
      if constexpr (kIgnoresSigns)
        high_bits_ = hn::OrAnd(high_bits_, steps, ln::Splat<Bits<T>>(~uint64_t{0} << kMantissaBits));
    }
  }

  HWY_INLINE Bits<T> steps_of(V magnitude) const {
    if constexpr (std::is_same_v<GridType, BF16>) return bits_of(magnitude);
    // The grid's subnormals are evenly spaced, and so is the binade below them that they are moved to.
    const V floor = ln::Splat<V>(half_normal_);
    const V moved = hn::Max(magnitude, hn::MulAdd(magnitude, ln::Splat<V>(0.5), floor));
    return hn::Sub(bits_of(moved), bits_of(floor));
  }

  FloatFormat format_;
  T half_normal_;
  Bits<T> largest_ = ln::Splat<Bits<T>>(0);
  Bits<T> high_bits_ = largest_;
};

template <class T, class A, class E, class GridType>
HWY_NOINLINE uint64_t count_steps(const void* actual, const void* expected, int64_t count, cpu::Grid grid) {
  StepCounter<T, GridType> counter(grid);
  for (int64_t i = 0; i < count; i += ln::kLanes<T>)
    counter.add(ln::Load<T, A>(actual, i), ln::Load<T, E>(expected, i));
  return counter.largest();
}

}  // namespace tolera::HWY_NAMESPACE
