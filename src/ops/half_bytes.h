// Signed numbers of 4 bits, two to a byte and the earlier one in the low half.
#pragma once

#include "ops/lowering.h"

namespace tolera::ops {

inline constexpr OpDef kHalfOfByte{.name = "weight_quant_matmul", .kernels_of = "half_of_byte"};

// From u8 [k / 2, ...] to i8 [k, ...].
inline TensorRef unpacked_halves(const TensorRef& bytes, Lowering& steps) {
  Dims shape = bytes.shape;
  shape[0] *= 2;
  TensorRef weights = steps.temporary(DType::kI8, shape);
  for (const int half : {0, 1})
    steps.map({kHalfOfByte, {4.0 * half}}, {bytes}, weights.slice(0, half, bytes.shape[0], 2), DType::kI32);
  return weights;
}

}  // namespace tolera::ops
