// Holds a report against plain loops over the two tensors. The checks throw at the first thing that is wrong.
#pragma once

#include "support/hard_pairs.h"
#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera::test {

TensorReport report_of(const Tensor& actual, const Tensor& expected, const CompareOptions& options = {});
CompareOptions tolerances_of(const Pair& pair);

// The verdict, the counts and the first mismatches.
void check_verdict(const Pair& pair, const CompareOptions& options, const TensorReport& report);
void check_figures(const Pair& pair, const TensorReport& report);
// The worst elements, the map and the histogram. No pair may lie within the rule's latitude.
void check_second_look(const Pair& pair, const TensorReport& report);

}  // namespace tolera::test
