// The report's pass on a GPU. Only the figures, and the few elements that they name, come to the host.
#pragma once

#include "core/tensor_source.h"
#include "tally/tally.h"
#include "tolera/criterion.h"

namespace tolera::cuda {

// Of two tensors of one shape. It runs on the stream of `actual`, and is done when it returns.
tally::Tally tally_pair(const GpuView& actual, const GpuView& expected, const Criterion& criterion);

}  // namespace tolera::cuda
