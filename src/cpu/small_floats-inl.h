// Floats of 16 and 8 bits, a whole vector of them at a time. Included once per target with vectors.

namespace tolera::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Half of a vector of 16-bit floats. For f16 the halves are in order; for bf16, in whichever order is cheapest.
template <class Small, bool kSecond>
HWY_INLINE ln::Vec<float> half_of(ln::Vec<uint16_t> bits) {
  if constexpr (std::is_same_v<Small, BF16>) {
    const auto pairs = hn::BitCast(ln::Tag<uint32_t>(), bits);
    const auto high_words = ln::Splat<ln::Vec<uint32_t>>(0xffff0000);
    return hn::BitCast(ln::Tag<float>(), kSecond ? hn::And(pairs, high_words) : hn::ShiftLeft<16>(pairs));
  } else {
    const hn::Half<ln::Tag<uint16_t>> half;
    const auto words = kSecond ? hn::UpperHalf(half, bits) : hn::LowerHalf(half, bits);
    return hn::PromoteTo(ln::Tag<float>(), hn::BitCast(hn::Rebind<hwy::float16_t, ln::Tag<float>>(), words));
  }
}

using E4M3 = SmallFloat<DType::kF8E4M3FN>;
using E4M3NoMinusZero = SmallFloat<DType::kF8E4M3FNUZ>;
using E5M2 = SmallFloat<DType::kF8E5M2>;
using E5M2NoMinusZero = SmallFloat<DType::kF8E5M2FNUZ>;
using E8M0 = SmallFloat<DType::kF8E8M0>;

template <class T>
inline constexpr bool kIsByteFloat = kIsSmallFloat<T> && sizeof(T) == 1 && !std::is_same_v<T, E8M0>;

// With its fields moved to their places in an f16, a value is right but for a factor, subnormals too.
template <class Small>
struct ByteFloats {
  using Bytes = ln::Vec<uint8_t>;
  static constexpr FloatFormat kFormat = float_format(Small::kDType);
  static constexpr double kFactor = (1 << (kFormat.min_exponent + 16)) / 4.0;
  static constexpr bool kMinusZeroIsNaN = kFormat.specials == FloatFormat::Specials::kNaNNegativeZero;
  // Larger magnitudes are not finite, in their own format or as f16.
  static constexpr uint8_t kLargestPlain = kFormat.mantissa_bits == 2 ? 0x7b : kMinusZeroIsNaN ? 0x7f : 0x7e;

  // The magnitude's bits, or more than kLargestPlain if as_f16() does not hold for the value.
  HWY_INLINE static Bytes rank(Bytes bits) {
    const Bytes magnitude = hn::And(bits, ln::Splat<Bytes>(0x7f));
    if constexpr (!kMinusZeroIsNaN) return magnitude;
    return hn::Or(magnitude, hn::VecFromMask(ln::Tag<uint8_t>(), hn::Eq(bits, ln::Splat<Bytes>(0x80))));
  }

  // Two vectors' worth of f32 lanes.
  HWY_INLINE static ln::Vec<uint16_t> as_f16(const void* array, int64_t index) {
    const auto signed_words = hn::PromoteTo(ln::Tag<int16_t>(), ln::LoadRaw<int16_t, int8_t>(array, index));
    const auto words = hn::ShiftLeft<10 - kFormat.mantissa_bits>(hn::BitCast(ln::Tag<uint16_t>(), signed_words));
    if constexpr (kFormat.mantissa_bits == 2) return words;
    // The exponent is a bit shorter, and the sign has been copied into that bit.
    return hn::And(words, ln::Splat<ln::Vec<uint16_t>>(0xbfff));
  }
};

template <class T>
HWY_INLINE T largest_unsigned(ln::Vec<T> lanes) {
  if constexpr (sizeof(T) >= 4) {
    return hn::GetLane(hn::MaxOfLanes(ln::Tag<T>(), lanes));
  } else {
    using Wide = hwy::MakeWide<T>;
    const auto pairs = hn::BitCast(ln::Tag<Wide>(), lanes);
    return largest_unsigned<Wide>(hn::Max(pairs, hn::ShiftLeft<8 * sizeof(T)>(pairs))) >> 8 * sizeof(T);
  }
}

}  // namespace tolera::HWY_NAMESPACE
