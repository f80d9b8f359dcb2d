// The lane vocabulary of ops/scalar_lanes.h on Highway's vectors. Included once per target, after hwy/highway.h and
// between HWY_BEFORE_NAMESPACE and HWY_AFTER_NAMESPACE. It must also work with a single lane.

namespace tolera::HWY_NAMESPACE::ln {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class V>
using LaneOf = hn::TFromV<V>;
template <class T>
inline constexpr int kLanes = hn::MaxLanes(Tag<T>());
inline constexpr bool kIsVector = true;

// Highway's own f16 conversions mishandle infinity and NaN where the processor has none.
inline constexpr bool kHasF16Conversions = HWY_ARCH_X86 ? HWY_TARGET <= HWY_AVX2 : HWY_TARGET < HWY_EMU128;

using hn::Abs;
using hn::Add;
using hn::And;
using hn::AndNot;
using hn::Div;
using hn::Eq;
using hn::Lt;
using hn::MulAdd;
using hn::Neg;
using hn::Not;
using hn::Or;
using hn::Sub;
using hn::Xor;

// clang-format off
template <class V, class T> HWY_INLINE V Splat(T value) { return hn::Set(hn::DFromV<V>(), static_cast<LaneOf<V>>(value)); }
template <class V, class M> HWY_INLINE bool Any(M mask) { return !hn::AllFalse(hn::DFromV<V>(), mask); }
template <class V, class M> HWY_INLINE bool All(M mask) { return hn::AllTrue(hn::DFromV<V>(), mask); }
template <class V, class M> HWY_INLINE int64_t Count(M mask) { return hn::CountTrue(hn::DFromV<V>(), mask); }
template <class V, class M> HWY_INLINE V Select(M mask, V yes, V no) { return hn::IfThenElse(mask, yes, no); }
template <class V, class M> HWY_INLINE auto MaskFor(M mask) { return hn::RebindMask(hn::DFromV<V>(), mask); }
template <class V> HWY_INLINE LaneOf<V> FirstLane(V a) { return hn::GetLane(a); }
template <class V> HWY_INLINE auto IsFinite(V a) { return Lt(Abs(a), Splat<V>(INFINITY)); }
template <class V> HWY_INLINE V Mul(V a, V b) { return hn::Mul(a, b); }
template <class V> HWY_INLINE V Sqrt(V a) { return hn::Sqrt(a); }
template <class V> HWY_INLINE Vec<double> ToDouble(V a) { return hn::ConvertTo(Tag<double>(), a); }
// clang-format on

template <class V>
HWY_INLINE auto IsNaN(V a) {
  if constexpr (std::is_floating_point_v<LaneOf<V>>) {
    return hn::IsNaN(a);
  } else {
    return Lt(a, a);
  }
}

template <class V>
HWY_INLINE auto Le(V a, V b) {
  if constexpr (std::is_floating_point_v<LaneOf<V>>) {
    return hn::Le(a, b);
  } else {
    return Not(Lt(b, a));
  }
}

// A vector taken apart, for what has no vector form.
template <class T>
struct Spilled {
  alignas(64) T lanes[kLanes<T>];

  HWY_INLINE explicit Spilled(Vec<T> vector) { hn::Store(vector, Tag<T>(), lanes); }
  HWY_INLINE Vec<T> vector() const { return hn::Load(Tag<T>(), lanes); }
};

template <class V>
HWY_INLINE V FusedMulAdd(V a, V b, V c) {
  if constexpr (HWY_NATIVE_FMA) {
    return MulAdd(a, b, c);
  } else {
    Spilled<LaneOf<V>> x(a), y(b), z(c);
    for (int i = 0; i < kLanes<LaneOf<V>>; ++i) x.lanes[i] = std::fma(x.lanes[i], y.lanes[i], z.lanes[i]);
    return x.vector();
  }
}

template <class V>
HWY_INLINE V FusedMulSub(V a, V b, V c) {
  return HWY_NATIVE_FMA ? hn::MulSub(a, b, c) : FusedMulAdd(a, b, Neg(c));
}

template <class Predicate, class V>
HWY_INLINE auto PerLane(const Predicate& predicate, V a, V b) {
  Spilled<LaneOf<V>> x(a), y(b);
  for (int i = 0; i < kLanes<LaneOf<V>>; ++i) x.lanes[i] = predicate(x.lanes[i], y.lanes[i]) ? 1 : 0;
  return Eq(x.vector(), Splat<V>(1));
}

template <class Predicate, class V>
HWY_INLINE auto InDoubles(const Predicate& predicate, V a, V b) {
  const Tag<double> wide;
#if HWY_TARGET == HWY_SCALAR
  return hn::FirstN(hn::DFromV<V>(), Count<Vec<double>>(predicate(PromoteTo(wide, a), PromoteTo(wide, b))));
#else
  const hn::Half<hn::DFromV<V>> half;
  const auto lower = predicate(PromoteTo(wide, LowerHalf(half, a)), PromoteTo(wide, LowerHalf(half, b)));
  const auto upper = predicate(PromoteTo(wide, UpperHalf(half, a)), PromoteTo(wide, UpperHalf(half, b)));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  return hn::Mask<hn::DFromV<V>>{_mm512_kunpackb(upper.raw, lower.raw)};
#else
  const Tag<uint32_t> words;
  return MaskFor<V>(hn::MaskFromVec(hn::ConcatEven(words, hn::BitCast(words, hn::VecFromMask(wide, upper)),
                                                   hn::BitCast(words, hn::VecFromMask(wide, lower)))));
#endif
#endif
}

// As many elements of type T, unconverted, as there are lanes of type Lane.
template <class Lane, class T>
HWY_INLINE auto LoadRaw(const void* array, int64_t index) {
  return hn::LoadU(hn::Rebind<T, Tag<Lane>>(), static_cast<const T*>(array) + index);
}

// Integers narrower than Lane, or as wide.
template <class Lane, class V>
HWY_INLINE Vec<Lane> FromIntegers(V raw) {
  const Tag<Lane> d;
  if constexpr (std::is_same_v<LaneOf<V>, Lane>) {
    return raw;
  } else if constexpr (!std::is_same_v<LaneOf<V>, int32_t>) {
    return FromIntegers<Lane>(hn::PromoteTo(hn::Rebind<int32_t, Tag<Lane>>(), raw));
  } else if constexpr (std::is_same_v<Lane, float>) {
    return hn::ConvertTo(d, raw);
  } else {
    return hn::PromoteTo(d, raw);
  }
}

// A bf16 is the top half of an f32. On x86 one shuffle puts it there, where widening and shifting would be two steps.
HWY_INLINE Vec<float> LoadBF16(const void* array, int64_t index) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  const __m512i sources =
      _mm512_slli_epi32(_mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), 16);
  const __m512i words = _mm512_castsi256_si512(LoadRaw<float, uint16_t>(array, index).raw);
  return {_mm512_castsi512_ps(_mm512_maskz_permutexvar_epi16(0xaaaaaaaa, sources, words))};
#elif HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  const __m256i sources =
      _mm256_setr_epi32(0x01008080, 0x03028080, 0x05048080, 0x07068080, 0x09088080, 0x0b0a8080, 0x0d0c8080, 0x0f0e8080);
  return {_mm256_castsi256_ps(
      _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(LoadRaw<float, uint16_t>(array, index).raw), sources))};
#else
  return hn::BitCast(Tag<float>(),
                     hn::ShiftLeft<16>(hn::PromoteTo(Tag<uint32_t>(), LoadRaw<float, uint16_t>(array, index))));
#endif
}

template <class Lane, class Stored>
HWY_INLINE Vec<Lane> Load(const void* array, int64_t index) {
  const Tag<Lane> d;
  if constexpr (std::is_same_v<Stored, Lane>) {
    return LoadRaw<Lane, Lane>(array, index);
  } else if constexpr (std::is_same_v<Stored, Bool>) {
    const auto bytes = LoadRaw<Lane, uint8_t>(array, index);
    return FromIntegers<Lane>(hn::Min(bytes, hn::Set(hn::Rebind<uint8_t, Tag<Lane>>(), 1)));
  } else if constexpr (std::is_integral_v<Stored>) {
    return FromIntegers<Lane>(LoadRaw<Lane, Stored>(array, index));
  } else if constexpr (std::is_same_v<Stored, float>) {
    return hn::PromoteTo(d, LoadRaw<Lane, float>(array, index));
  } else if constexpr (std::is_same_v<Stored, BF16> && std::is_same_v<Lane, float>) {
    return LoadBF16(array, index);
  } else if constexpr (std::is_same_v<Stored, F16> && !kHasF16Conversions) {
    Spilled<Lane> result(hn::Zero(d));
    for (int i = 0; i < kLanes<Lane>; ++i) result.lanes[i] = widen(load_element<F16>(array, index + i));
    return result.vector();
  } else {
    const hn::Rebind<float, Tag<Lane>> floats;
    hn::Vec<decltype(floats)> value;
    if constexpr (std::is_same_v<Stored, F16>) {
      value = hn::PromoteTo(floats, LoadRaw<Lane, hwy::float16_t>(array, index));
    } else {
      const auto bits = hn::PromoteTo(hn::Rebind<uint32_t, Tag<Lane>>(), LoadRaw<Lane, uint16_t>(array, index));
      value = hn::BitCast(floats, hn::ShiftLeft<16>(bits));
    }
    if constexpr (std::is_same_v<Lane, float>) {
      return value;
    } else {
      return hn::PromoteTo(d, value);
    }
  }
}

// Rounds to nearest even. Older Highway truncates.
HWY_INLINE Vec<uint32_t> BF16Bits(Vec<float> value) {
  using Bits = Vec<uint32_t>;
  const Bits bits = hn::BitCast(Tag<uint32_t>(), value);
  const Bits odd = And(hn::ShiftRight<16>(bits), Splat<Bits>(1));
  const Bits rounded = Add(Add(bits, Splat<Bits>(0x7fff)), odd);
  return hn::ShiftRight<16>(Select(MaskFor<Bits>(IsNaN(value)), Or(bits, Splat<Bits>(0x400000)), rounded));
}

template <class Stored, class V>
HWY_INLINE void Store(V value, void* array, int64_t index) {
  using D = hn::DFromV<V>;
  if constexpr (std::is_same_v<Stored, LaneOf<V>>) {
    hn::StoreU(value, D(), static_cast<Stored*>(array) + index);
  } else if constexpr (std::is_same_v<Stored, float> && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128) {
    // Highway's portable targets saturate here, where an overflow must give infinity.
    const hn::Rebind<float, D> narrow;
    hn::StoreU(hn::DemoteTo(narrow, value), narrow, static_cast<float*>(array) + index);
  } else if constexpr (std::is_same_v<Stored, BF16>) {
    const hn::Rebind<uint16_t, D> narrow;
    hn::StoreU(hn::TruncateTo(narrow, BF16Bits(value)), narrow, static_cast<uint16_t*>(array) + index);
  } else if constexpr (std::is_same_v<Stored, F16> && kHasF16Conversions) {
    const hn::Rebind<hwy::float16_t, D> narrow;
    hn::StoreU(hn::DemoteTo(narrow, value), narrow, static_cast<hwy::float16_t*>(array) + index);
  } else {
    const Spilled<LaneOf<V>> spilled(value);
    for (int i = 0; i < kLanes<LaneOf<V>>; ++i) store_element(convert<Stored>(spilled.lanes[i]), array, index + i);
  }
}

// One byte, 0 or 1, for each lane of V.
template <class V, class M>
HWY_INLINE void StoreMask(M mask, void* array, int64_t index) {
  const hn::Rebind<uint8_t, hn::DFromV<V>> bytes;
  uint8_t* const out = static_cast<uint8_t*>(array) + index;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  // Masks are bit sets here, whatever the width of a lane.
  hn::Mask<decltype(bytes)> byte_mask;
  byte_mask.raw = mask.raw;
  hn::StoreU(hn::IfThenElseZero(byte_mask, hn::Set(bytes, 1)), bytes, out);
#else
  const hn::RebindToUnsigned<hn::DFromV<V>> words;
  const auto ones = hn::IfThenElseZero(hn::RebindMask(words, mask), hn::Set(words, 1));
  if constexpr (sizeof(LaneOf<V>) == 1) {
    hn::StoreU(ones, bytes, out);
  } else {
    hn::StoreU(hn::TruncateTo(bytes, ones), bytes, out);
  }
#endif
}

// AVX2 packs the masks of four vectors in fewer steps than it takes to narrow two of them.
template <class V, class M>
HWY_INLINE void StoreMask(M first, M second, M third, M fourth, void* array, int64_t index) {
#if HWY_ARCH_X86 && HWY_TARGET == HWY_AVX2
  if constexpr (std::is_same_v<LaneOf<V>, float>) {
    const __m256i lower = _mm256_packs_epi32(_mm256_castps_si256(first.raw), _mm256_castps_si256(second.raw));
    const __m256i upper = _mm256_packs_epi32(_mm256_castps_si256(third.raw), _mm256_castps_si256(fourth.raw));
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    const Vec<uint8_t> bytes{_mm256_abs_epi8(_mm256_permutevar8x32_epi32(_mm256_packs_epi16(lower, upper), order))};
    return hn::StoreU(bytes, Tag<uint8_t>(), static_cast<uint8_t*>(array) + index);
  }
#endif
  constexpr int kStep = kLanes<LaneOf<V>>;
  StoreMask<V>(first, array, index);
  StoreMask<V>(second, array, index + kStep);
  StoreMask<V>(third, array, index + 2 * kStep);
  StoreMask<V>(fourth, array, index + 3 * kStep);
}

}  // namespace tolera::HWY_NAMESPACE::ln
