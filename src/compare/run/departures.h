// The one check of a whole run that can fail a tensor.
#pragma once

#include <span>

#include "tolera/report.h"

namespace tolera {

// Deep in a model the baseline's noise is large, and the limits then leave room for small bugs. But a right port keeps
// its distance from the baseline from tensor to tensor, so one that departs from those before it in `sequence` fails.
void fail_departures(std::span<TensorReport> tensors, std::span<const size_t> sequence, double slack);

}  // namespace tolera
