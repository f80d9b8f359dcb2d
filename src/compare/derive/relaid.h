// A tensor in another layout.
#pragma once

#include "core/relayout.h"
#include "core/tensor_source.h"

namespace tolera {

// The steps must fit. The result is plain data on the host, whatever the source was.
std::unique_ptr<TensorReader> open_relaid(const TensorSource& source, const Relayout& layout);
TensorSource relaid(const TensorSource& source, const Relayout& layout);

}  // namespace tolera
