#include "cpu/byte_values.h"
#include "cpu/kernel_lists.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector_conversions.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/loops-inl.h"
#if HWY_NATIVE_FMA
#include "cpu/small_floats-inl.h"
#endif

namespace tolera::HWY_NAMESPACE {

// Lane must hold every value of From, or be To itself, so that only one step rounds.
template <class From, class Lane, class To>
void convert_lanes(const void* const* inputs, void* out, int64_t count, const ops::Attributes& /*attributes*/) {
  const void* const in = inputs[0];
  for (int64_t i = 0; i < count; i += ln::kLanes<Lane>) {
    if constexpr (ln::kLanes < Lane >> 1) prefetch_ahead<From>(in, i);
    ln::Store<To>(ln::Load<Lane, From>(in, i), out, i);
  }
}

// Beyond 2^53 the way through a double would round twice.
template <class To>
void convert_wide_integers(const void* const* inputs, void* out, int64_t count, const ops::Attributes& /*attributes*/) {
  using Doubles = ln::Vec<double>;
  const void* const in = inputs[0];
  for (int64_t i = 0; i < count; i += ln::kLanes<double>) {
    if constexpr (ln::kLanes < double >> 1) prefetch_ahead<int64_t>(in, i);
    const Doubles values = ln::ToDouble(ln::Load<int64_t, int64_t>(in, i));
    if (ln::All<Doubles>(ln::Lt(ln::Abs(values), ln::Splat<Doubles>(0x1p53)))) {
      ln::Store<To>(values, out, i);
    } else {
      for (int64_t k = i; k < i + ln::kLanes<double>; ++k)
        store_element(convert<To>(load_element<int64_t>(in, k)), out, k);
    }
  }
}

#if HWY_NATIVE_FMA
template <class From, class To>
HWY_INLINE void store_widened(ln::Vec<float> values, void* out, int64_t index) {
  const ln::Vec<float> scaled = hn::Mul(values, ln::Splat<ln::Vec<float>>(ByteFloats<From>::kFactor));
  if constexpr (std::is_same_v<To, float>) {
    ln::Store<float>(scaled, out, index);
  } else {
    const hn::Half<ln::Tag<float>> half;
    ln::Store<double>(hn::PromoteTo(ln::Tag<double>(), hn::LowerHalf(half, scaled)), out, index);
    ln::Store<double>(hn::PromoteTo(ln::Tag<double>(), hn::UpperHalf(half, scaled)), out, index + ln::kLanes<double>);
  }
}

template <class From, class To>
void convert_byte_floats(const void* const* inputs, void* out, int64_t count, const ops::Attributes& /*attributes*/) {
  using F = ByteFloats<From>;
  using Bytes = ln::Vec<uint8_t>;
  const void* const in = inputs[0];
  for (int64_t i = 0; i < count; i += ln::kLanes<uint8_t>) {
    prefetch_ahead<From>(in, i);
    const Bytes ranks = F::rank(ln::Load<uint8_t, uint8_t>(in, i));
    for (int64_t k = i; k < i + ln::kLanes<uint8_t>; k += ln::kLanes<uint16_t>) {
      const auto words = F::as_f16(in, k);
      store_widened<From, To>(half_of<F16, false>(words), out, k);
      store_widened<From, To>(half_of<F16, true>(words), out, k + ln::kLanes<float>);
    }
    if (ln::All<Bytes>(hn::Eq(hn::Min(ranks, ln::Splat<Bytes>(F::kLargestPlain)), ranks))) continue;
    for (int64_t k = i; k < i + ln::kLanes<uint8_t>; ++k) {
      store_element<To>(cpu::values_of<From>()[load_element<uint8_t>(in, k)], out, k);
    }
  }
}

template <class To, class... From>
void add_byte_float_conversions(std::vector<cpu::Kernel>& kernels) {
  (kernels.push_back(
       {"cast", {kDTypeOf<From>}, kDTypeOf<To>, "vector", ln::kLanes<uint8_t>, convert_byte_floats<From, To>}),
   ...);
}
#endif

template <class Lane, class To, class... From>
void add_conversions(std::vector<cpu::Kernel>& kernels) {
  (kernels.push_back(
       {"cast", {kDTypeOf<From>}, kDTypeOf<To>, "vector", ln::kLanes<Lane>, convert_lanes<From, Lane, To>}),
   ...);
}

std::vector<cpu::Kernel> list_vector_conversions() {
  std::vector<cpu::Kernel> kernels;
  add_conversions<int32_t, int32_t, Bool, int8_t, uint8_t, int16_t, uint16_t>(kernels);
  add_conversions<int64_t, int64_t, Bool, int8_t, uint8_t, int16_t, uint16_t, int32_t>(kernels);
  add_conversions<float, float, Bool, int8_t, uint8_t, int16_t, uint16_t, int32_t, F16, BF16>(kernels);
  add_conversions<double, double, Bool, int8_t, uint8_t, int16_t, uint16_t, int32_t, F16, BF16, float>(kernels);
  add_conversions<float, F16, BF16, float>(kernels);
  add_conversions<float, BF16, F16, float>(kernels);
  add_conversions<double, float, double>(kernels);
#if HWY_NATIVE_FMA
  add_byte_float_conversions<float, E4M3, E4M3NoMinusZero, E5M2, E5M2NoMinusZero>(kernels);
  add_byte_float_conversions<double, E4M3, E4M3NoMinusZero, E5M2, E5M2NoMinusZero>(kernels);
#endif
  kernels.push_back({"cast", {DType::kI64}, DType::kF32, "vector", ln::kLanes<double>, convert_wide_integers<float>});
  kernels.push_back({"cast", {DType::kI64}, DType::kF64, "vector", ln::kLanes<double>, convert_wide_integers<double>});
  return kernels;
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::vector<tolera::cpu::Kernel> tolera::cpu::vector_conversions() {
  return TOLERA_FOR_TARGET(list_vector_conversions)();
}
#endif
