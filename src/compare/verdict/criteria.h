// From the options that users give to the criterion for one pair of tensors.
#pragma once

#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

// Refuses values out of range and options that contradict each other.
void check_options(const CompareOptions& options);

Criterion criterion_for(const CompareOptions& options, DType actual, DType expected);

// How many finite mismatches a tensor of this size may have.
int64_t allowed_mismatches(const CompareOptions& options, int64_t elements);

}  // namespace tolera
