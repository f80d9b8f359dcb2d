// The second look at a quantised model that has failed, since no config says whether it was calibrated.
#pragma once

#include "compare/run/comparison.h"

namespace tolera {

// Whether some weight is judged by an encoding that is written with calibration too.
bool may_be_calibrated(const Comparison& comparison);

// Replaces the reports of the pairs that GPTQ, AWQ or the like have changed, and of all that fail, which need not have
// been diagnosed yet. `finish` is called with each new report, from any thread.
void judge_as_calibrated(const Comparison& comparison, const CompareOptions& options, const Progress& progress,
                         std::span<TensorReport> compared, const std::function<void(TensorReport&)>& finish = {});

}  // namespace tolera
