#pragma once

#include <complex>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tolera/export.h"

namespace tolera {

enum class DType : uint8_t {
  kBool,
  kI8,
  kI16,
  kI32,
  kI64,
  kU8,
  kU16,
  kU32,
  kU64,
  kF8E4M3FN,
  kF8E4M3FNUZ,
  kF8E5M2,
  kF8E5M2FNUZ,
  kF8E8M0,
  kF16,
  kBF16,
  kF32,
  kF64,
  kC64,
  kC128,
};

// Bytes per element.
constexpr int size_of(DType dtype) {
  constexpr int8_t kSizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 1, 1, 1, 1, 1, 2, 2, 4, 8, 8, 16};
  return kSizes[static_cast<int>(dtype)];
}

// The short name, such as "bf16".
TOLERA_API std::string_view name_of(DType dtype);

// Takes the short names and NumPy's and PyTorch's long ones, in any letter case.
TOLERA_API DType parse_dtype(std::string_view name);

// The dtype of a standard C++ type.
template <class T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return DType::kBool;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr int kWidthStep = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    return static_cast<DType>(static_cast<int>(std::is_signed_v<T> ? DType::kI8 : DType::kU8) + kWidthStep);
  } else if constexpr (std::is_same_v<T, float>) {
    return DType::kF32;
  } else if constexpr (std::is_same_v<T, double>) {
    return DType::kF64;
  } else if constexpr (std::is_same_v<T, std::complex<float>>) {
    return DType::kC64;
  } else {
    static_assert(std::is_same_v<T, std::complex<double>>, "this type has no dtype: pass a DType with the pointer");
    return DType::kC128;
  }
}

}  // namespace tolera
