#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>
#include <variant>

#include "tolera/dtype.h"

namespace tolera {

// One element of any dtype, held exactly. A bool is the integer 0 or 1.
using Number = std::variant<int64_t, uint64_t, double, std::complex<double>>;

// A number that stands in for a tensor. Its dtype takes part in promotion.
struct Scalar {
  Number value;
  DType dtype;

  Scalar(Number value, DType dtype) : value(value), dtype(dtype) {}

  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Scalar(T number) : dtype(dtype_of<T>()) {
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<double>(number);
    } else {
      value = static_cast<std::conditional_t<dtype_of<T>() == DType::kU64, uint64_t, int64_t>>(number);
    }
  }

  template <class T>
  Scalar(std::complex<T> number) : value(std::complex<double>(number)), dtype(dtype_of<std::complex<T>>()) {}
};

}  // namespace tolera
