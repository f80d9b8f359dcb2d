// A tensor in another layout.
#pragma once

#include "core/relayout.h"
#include "core/tensor_source.h"

namespace tolera {

// The steps must fit. The result is plain data on the host, whatever the source was.
std::unique_ptr<TensorReader> open_relaid(const TensorSource& source, const Relayout& layout);
TensorSource relaid(const TensorSource& source, const Relayout& layout);

// The encoding that describes the result. Null if the steps break up its groups.
std::shared_ptr<const Encoding> encoding_after(const TensorSource& source, const Relayout& layout);

}  // namespace tolera
