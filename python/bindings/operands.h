// An input of an operator: a tensor, or a number in its place.
#pragma once

#include "core/number.h"
#include "ops/exact.h"
#include "tensors.h"
#include "values.h"

namespace tolera::python {

inline ops::Exact exact_of(const Number& number) {
  if (const auto* complex = std::get_if<std::complex<double>>(&number)) return {{complex->real()}, complex->imag()};
  if (const auto* real = std::get_if<double>(&number)) return {{*real}};
  if (const auto* integer = std::get_if<int64_t>(&number)) return ops::exact(*integer);
  return ops::exact(std::get<uint64_t>(number));
}

// The same value in the dtype of the tensor beside it, or else in f64, if one of them holds it exactly.
// Python's numbers have 64 bits, and as such would keep an exact comparison off the fast kernels.
inline Scalar narrowed(const Scalar& scalar, DType partner) {
  for (const DType dtype : {partner, DType::kF64}) {
    alignas(16) std::byte stored[16];
    store_number(scalar.value, dtype, stored);
    const Number value = load_number(dtype, stored);
    if (exact_of(value) == exact_of(scalar.value)) return {value, dtype};
  }
  return scalar;
}

}  // namespace tolera::python
