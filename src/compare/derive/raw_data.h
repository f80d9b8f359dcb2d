// Gives flat data the shape that it stands for, without a copy.
#pragma once

#include "core/tensor_source.h"

namespace tolera {

// A view of rank 1 as shapeless data.
TensorSource raw_source_of(std::string name, const View& flat);

// Shapeless data in a shape. None unless it fills that exactly.
std::optional<TensorSource> in_shape(TensorSource raw, const Dims& shape);

// Shapeless data takes its partner's shape, which it must fill. A tensor that may lack leading axes of size 1 gets
// those of its partner. Any other stays as it is.
TensorSource shaped_like(const TensorSource& tensor, const TensorSource& partner);

}  // namespace tolera
