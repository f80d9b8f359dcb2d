// The vector loops that find the smallest part of a tensor.
#pragma once

#include "tally/runs.h"
#include "tolera/view.h"

namespace tolera::cpu {

// Whether these are real floats of 16 bits or more, in contiguous rows of at least one run.
bool can_measure_runs(const Layout& layout);

// Of finite values, along the last axis and these other ones. A value is tiny if its size is under `tiny`.
tally::Runs measure_runs(const View& values, const Dims& axes, double tiny);

}  // namespace tolera::cpu
