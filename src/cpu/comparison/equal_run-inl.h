// Where two tensors hold the same bytes, the report needs only the sum of squares and the largest value of one.
// Included once per target with vectors.

namespace tolera::HWY_NAMESPACE {

// The figures of a strip of values of type Stored, or of complex numbers with such parts.
template <class Stored, bool kIsComplex>
class EqualLanes {
 public:
  using Word = hwy::UnsignedFromSize<sizeof(Stored)>;
  using U = ln::Vec<Word>;
  using Lane = std::conditional_t<sizeof(Stored) == 8 || kIsComplex || std::is_same_v<Stored, uint32_t>, double, float>;
  using V = ln::Vec<Lane>;
  static constexpr int kChains = 4;
  static constexpr int kStep = kChains * ln::kLanes<Lane>;

  HWY_INLINE EqualLanes() : differences_(ln::Splat<U>(0)), largest_(differences_), largest_square_(ln::Splat<V>(0)) {
    for (V& sum : squares_) sum = largest_square_;
  }

  HWY_INLINE void add(const void* actual, const void* expected, int64_t index) {
#pragma GCC unroll 4
    for (int k = 0; k < kStep; k += ln::kLanes<Word>) {
      if (k * sizeof(Word) % 64 == 0) {
        prefetch_ahead<Word>(actual, index + k);
        prefetch_ahead<Word>(expected, index + k);
      }
      const U bits = ln::Load<Word, Word>(expected, index + k);
      differences_ = hn::Or(differences_, hn::Xor(ln::Load<Word, Word>(actual, index + k), bits));
      largest_ = hn::Max(largest_, rank_of(bits));
    }
#pragma GCC unroll 4
    for (int chain = 0; chain < kChains; ++chain) {
      const V value = values_of(expected, index, chain);
      squares_[chain] = hn::MulAdd(value, value, squares_[chain]);
      if constexpr (kIsComplex) {
        const V square = hn::Mul(value, value);
        largest_square_ = hn::Max(largest_square_, hn::Add(square, hn::Reverse2(ln::Tag<Lane>(), square)));
      }
    }
  }

  // Adds nothing unless the sides were equal and the lanes could hold the figures.
  HWY_INLINE bool add_to(cpu::EqualRun& run) const {
    if (!ln::All<U>(hn::Eq(differences_, ln::Splat<U>(0)))) return false;
    const Word rank = largest_unsigned<Word>(largest_);
    double squares = sum_of_lanes(hn::Add(hn::Add(squares_[0], squares_[1]), hn::Add(squares_[2], squares_[3])));
    if constexpr (kIsByteFloat<Stored>) {
      if (rank > ByteFloats<Stored>::kLargestPlain) return false;
      squares *= ByteFloats<Stored>::kFactor * ByteFloats<Stored>::kFactor;
    }
    const double largest = std::is_integral_v<Stored> ? rank : convert<double>(bit_cast<Stored>(rank));
    if (!std::isfinite(squares) || (squares < cpu::kSmallestSum<Lane> && largest != 0)) return false;
    run.squares += squares;
    run.largest = std::max<double>(run.largest, kIsComplex ? std::sqrt(largest_lane(largest_square_)) : largest);
    return true;
  }

 private:
  // In the order of the magnitudes.
  HWY_INLINE static U rank_of(U bits) {
    if constexpr (kIsByteFloat<Stored>) {
      return ByteFloats<Stored>::rank(bits);
    } else if constexpr (std::is_unsigned_v<Stored> || std::is_same_v<Stored, Bool> || std::is_same_v<Stored, E8M0>) {
      return bits;
    } else if constexpr (std::is_integral_v<Stored>) {
      return bits_of(hn::Abs(hn::BitCast(ln::Tag<Stored>(), bits)));
    } else {
      return Patterns<Stored>::magnitude(bits);
    }
  }

  // One of the vectors that make up a step, in any order.
  HWY_INLINE static V values_of(const void* array, int64_t step, int chain) {
    const int64_t index = step + chain * ln::kLanes<Lane>;
    const int64_t pair = step + chain / 2 * ln::kLanes<uint16_t>;
    if constexpr (kIsByteFloat<Stored>) {
      const auto words = ByteFloats<Stored>::as_f16(array, pair);
      return chain % 2 == 0 ? half_of<F16, false>(words) : half_of<F16, true>(words);
    } else if constexpr (std::is_same_v<Stored, BF16>) {
      const auto words = ln::Load<uint16_t, uint16_t>(array, pair);
      return chain % 2 == 0 ? half_of<BF16, false>(words) : half_of<BF16, true>(words);
    } else if constexpr (std::is_same_v<Stored, E8M0>) {
      // The smallest becomes 0, as its square would anyway, and NaN becomes infinite.
      return hn::BitCast(ln::Tag<float>(), hn::ShiftLeft<23>(ln::Load<int32_t, uint8_t>(array, index)));
    } else if constexpr (std::is_same_v<Stored, uint32_t>) {
      const auto wide = hn::PromoteTo(ln::Tag<uint64_t>(), ln::LoadRaw<uint64_t, uint32_t>(array, index));
      return ln::ToDouble(hn::BitCast(ln::Tag<int64_t>(), wide));
    } else if constexpr (std::is_integral_v<Stored> && sizeof(Stored) == 8) {
      return ln::ToDouble(ln::Load<Stored, Stored>(array, index));
    } else {
      return ln::Load<Lane, Stored>(array, index);
    }
  }

  U differences_;
  U largest_;
  V largest_square_;
  V squares_[kChains];
};

template <class Stored, bool kIsComplex = false>
cpu::EqualRun equal_run(const void* actual, const void* expected, int64_t count) {
  using Lanes = EqualLanes<Stored, kIsComplex>;
  static_assert(Lanes::kChains == cpu::kBlocksPerStrip, "a lane adds up as many values as in a block");
  constexpr int kParts = kIsComplex ? 2 : 1;
  cpu::EqualRun run;
  // Tensors that differ mostly do so within a few values, and are spared the reading of a strip.
  const int64_t first_bytes = std::min<int64_t>(count, 4 * cpu::kMaxGranule) * sizeof(Stored);
  if (std::memcmp(actual, expected, first_bytes) != 0) return run;
  while (run.length < count) {
    const int64_t end = std::min(run.length + cpu::kBlocksPerStrip * kBlockSize, count);
    Lanes lanes;
    for (int64_t i = run.length * kParts; i < end * kParts; i += Lanes::kStep) lanes.add(actual, expected, i);
    if (!lanes.add_to(run)) break;
    run.length = end;
  }
  return run;
}

inline cpu::EqualRunLoop equal_run_loop(DType dtype) {
  return visit_dtype(dtype, []<class T>(T) -> cpu::EqualRunLoop {
    if constexpr (kIsComplex<T>) {
      return equal_run<decltype(T::real), true>;
    } else {
      return equal_run<T>;
    }
  });
}

}  // namespace tolera::HWY_NAMESPACE
