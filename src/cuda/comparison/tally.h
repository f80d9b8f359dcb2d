// The report's pass on a GPU. Only the figures, and the few elements that they name, come to the host.
#pragma once

#include "core/tensor_source.h"
#include "tally/runs.h"
#include "tally/tally.h"
#include "tolera/criterion.h"

namespace tolera::cuda {

// Of two tensors of one shape. It runs on the stream of `actual`, and is done when it returns.
tally::Tally tally_pair(const GpuView& actual, const GpuView& expected, const Criterion& criterion);

// As cpu::measure_runs, of any strides. Call it after tally_pair has checked the tensor.
tally::Runs measure_runs(const GpuView& values, Dims axes, double tiny);

}  // namespace tolera::cuda
