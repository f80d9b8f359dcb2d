// The C++ type of each dtype, and the conversions between them. All of it also compiles for a CUDA device.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <tuple>
#include <type_traits>

#include "core/dtypes.h"

#ifdef __CUDACC__
#define TOLERA_HOST_DEVICE __host__ __device__
#else
#define TOLERA_HOST_DEVICE
#endif
// For element math, which must melt into the loop that calls it.
#define TOLERA_ELEMENT TOLERA_HOST_DEVICE inline __attribute__((always_inline))
// For long functions that many kernels share: a copy in each would only lengthen the build.
#define TOLERA_OUT_OF_LINE TOLERA_HOST_DEVICE inline __attribute__((noinline))
// For element math that is short on a CPU, but long on a GPU and off its hot paths.
#ifdef __CUDACC__
#define TOLERA_OUT_OF_LINE_ON_GPU TOLERA_OUT_OF_LINE
#else
#define TOLERA_OUT_OF_LINE_ON_GPU TOLERA_ELEMENT
#endif

namespace tolera {

// Any byte but 0 is true. Files and foreign arrays hold such bytes, which a C++ bool must not.
struct Bool {
  uint8_t bits;
};

// A float of 8 or 16 bits, as storage.
template <DType kType>
struct SmallFloat {
  static constexpr DType kDType = kType;
  std::conditional_t<size_of(kType) == 1, uint8_t, uint16_t> bits;
};
using F16 = SmallFloat<DType::kF16>;
using BF16 = SmallFloat<DType::kBF16>;

template <class T>
struct Complex {
  T real;
  T imag;
};
using C64 = Complex<float>;
using C128 = Complex<double>;

// In the order of DType.
using ElementTypes =
    std::tuple<Bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t,
               SmallFloat<DType::kF8E4M3FN>, SmallFloat<DType::kF8E4M3FNUZ>, SmallFloat<DType::kF8E5M2>,
               SmallFloat<DType::kF8E5M2FNUZ>, SmallFloat<DType::kF8E8M0>, F16, BF16, float, double, C64, C128>;

template <class T>
inline constexpr DType kDTypeOf = dtype_of<T>();
template <DType kType>
inline constexpr DType kDTypeOf<SmallFloat<kType>> = kType;
template <>
inline constexpr DType kDTypeOf<Bool> = DType::kBool;
template <>
inline constexpr DType kDTypeOf<C64> = DType::kC64;
template <>
inline constexpr DType kDTypeOf<C128> = DType::kC128;

template <class T>
inline constexpr bool kIsSmallFloat = false;
template <DType kType>
inline constexpr bool kIsSmallFloat<SmallFloat<kType>> = true;

template <class T>
inline constexpr bool kIsComplex = std::is_same_v<T, C64> || std::is_same_v<T, C128>;

// Calls `visitor` with a zero of the dtype's C++ type.
template <class Visitor, int kIndex = 0>
TOLERA_ELEMENT decltype(auto) visit_dtype(DType dtype, Visitor&& visitor) {
  if constexpr (kIndex + 1 < kDTypeCount) {
    if (static_cast<int>(dtype) != kIndex) {
      return visit_dtype<Visitor, kIndex + 1>(dtype, static_cast<Visitor&&>(visitor));
    }
  }
  return visitor(std::tuple_element_t<kIndex, ElementTypes>{});
}

// Element `index` of an array that need not be aligned.
template <class T>
TOLERA_ELEMENT T load_element(const void* array, int64_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const char*>(array) + index * static_cast<int64_t>(sizeof(T)), sizeof(T));
  return value;
}

template <class T>
TOLERA_ELEMENT void store_element(T value, void* array, int64_t index = 0) {
  std::memcpy(static_cast<char*>(array) + index * static_cast<int64_t>(sizeof(T)), &value, sizeof(T));
}

template <class To, class From>
TOLERA_ELEMENT To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  return load_element<To>(&from);
}

// 2^exponent, in the normal range of a double.
TOLERA_ELEMENT double power_of_two(int exponent) {
  return bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

// How many values of the format lie in (0, magnitude], once magnitude is rounded to nearest even. The count goes on
// past the format's largest value as if its exponent had no limit. For formats narrower than f64.
TOLERA_ELEMENT int64_t steps_from_zero(double magnitude, FloatFormat format) {
  const int own_exponent = static_cast<int>(bit_cast<uint64_t>(magnitude) >> 52) - 1023;
  const int exponent = own_exponent < format.min_exponent ? format.min_exponent : own_exponent;
  const double significand = magnitude * power_of_two(format.mantissa_bits + 1 - exponent) * 0.5;
  const double rounded = (significand + 0x1p52) - 0x1p52;
  return (static_cast<int64_t>(exponent - format.min_exponent) << format.mantissa_bits) + static_cast<int64_t>(rounded);
}

template <DType kType>
TOLERA_HOST_DEVICE float widen(SmallFloat<kType> value) {
  using Specials = FloatFormat::Specials;
  constexpr FloatFormat kFormat = float_format(kType);
  constexpr uint32_t kSign = sizeof(value) == 1 ? 0x80 : 0x8000;
  constexpr uint32_t kOne = uint32_t{1} << kFormat.mantissa_bits;
  const uint32_t bits = value.bits;
  if constexpr (kType == DType::kBF16) {
    return bit_cast<float>(bits << 16);
  } else if constexpr (kFormat.specials == Specials::kPowersOfTwo) {
    return bits == 0xff ? NAN : bit_cast<float>(bits == 0 ? 0x400000 : bits << 23);
  } else {
    const uint32_t code = bits & (kSign - 1);
    const int exponent = static_cast<int>(code >> kFormat.mantissa_bits);
    const uint32_t significand = exponent == 0 ? code : kOne + code % kOne;
    const int scale = (exponent == 0 ? 0 : exponent - 1) + kFormat.min_exponent - kFormat.mantissa_bits;
    auto magnitude = static_cast<float>(significand * power_of_two(scale));
    if (magnitude > kFormat.largest)
      magnitude = kFormat.specials == Specials::kIeee && code % kOne == 0 ? INFINITY : NAN;
    if (kFormat.specials == Specials::kNaNNegativeZero && bits == kSign) return NAN;
    return (bits & kSign) != 0 ? -magnitude : magnitude;
  }
}

// Whether a cast that overflows gives the largest value, as PyTorch's does. ml_dtypes and JAX give NaN there.
TOLERA_ELEMENT constexpr bool saturates(DType dtype) { return dtype == DType::kF8E4M3FN; }

// Rounds to nearest even. Unless it saturates, overflow gives infinity, or NaN in a format that has none.
template <class Small>
TOLERA_HOST_DEVICE Small narrow(double value) {
  using Specials = FloatFormat::Specials;
  using Bits = decltype(Small::bits);
  constexpr FloatFormat kFormat = float_format(Small::kDType);
  constexpr int64_t kSign = sizeof(Small) == 1 ? 0x80 : 0x8000;
  const int64_t largest = steps_from_zero(kFormat.largest, kFormat);
  const int64_t steps = std::fabs(value) < 0x1p200 ? steps_from_zero(std::fabs(value), kFormat) : largest + 1;
  const int64_t sign = std::signbit(value) ? kSign : 0;
  if constexpr (kFormat.specials == Specials::kPowersOfTwo) {
    return {static_cast<Bits>(steps > largest || value < 0 ? 0xff : steps == 0 ? 0 : steps - 1)};
  } else if constexpr (kFormat.specials == Specials::kNaNNegativeZero) {
    return {static_cast<Bits>(steps > largest ? kSign : steps == 0 ? 0 : sign | steps)};
  } else {
    if (std::isnan(value)) return {static_cast<Bits>(sign | (kSign - 1))};
    return {static_cast<Bits>(sign | (steps <= largest ? steps : saturates(Small::kDType) ? largest : largest + 1))};
  }
}

// A double that a small float rounds from just as it would from the integer itself: bits that do not fit leave a mark.
template <class Integer>
TOLERA_ELEMENT double with_sticky_bit(Integer value) {
  const auto nearest = static_cast<double>(value);
  if constexpr (sizeof(Integer) == 8) {
    if (std::fabs(nearest) >= 0x1p53 && (value & 0x7ff) != 0) return static_cast<double>((value >> 11 | 1) * 2048);
  }
  return nearest;
}

// Truncates, and saturates outside the integer's range. NaN gives 0.
template <class Integer, class Float>
TOLERA_ELEMENT Integer truncate_to(Float value) {
  using Limits = std::numeric_limits<Integer>;
  constexpr Integer kLowest = Limits::lowest();
  constexpr Integer kHighest = Limits::max();
  if (std::isnan(value)) return 0;
  if (value <= static_cast<Float>(kLowest)) return kLowest;
  if (value >= static_cast<Float>(kHighest)) return kHighest;
  return static_cast<Integer>(value);
}

// The Cast operator on one element. Every conversion rounds at most once.
template <class To, class From>
TOLERA_ELEMENT To convert(From value) {
  if constexpr (std::is_same_v<From, Bool>) {
    return convert<To>(static_cast<uint8_t>(value.bits != 0));
  } else if constexpr (std::is_same_v<From, To>) {
    return value;
  } else if constexpr (kIsSmallFloat<From>) {
    return convert<To>(widen(value));
  } else if constexpr (kIsComplex<From>) {
    if constexpr (kIsComplex<To>) {
      return {convert<decltype(To::real)>(value.real), convert<decltype(To::imag)>(value.imag)};
    } else if constexpr (std::is_same_v<To, Bool>) {
      return {value.real != 0 || value.imag != 0};
    } else {
      return convert<To>(value.real);
    }
  } else if constexpr (std::is_same_v<To, Bool>) {
    return {value != 0};
  } else if constexpr (kIsComplex<To>) {
    return {convert<decltype(To::real)>(value), 0};
  } else if constexpr (kIsSmallFloat<To>) {
    if constexpr (std::is_integral_v<From>) {
      return narrow<To>(with_sticky_bit(value));
    } else {
      return narrow<To>(value);
    }
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return truncate_to<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace tolera
