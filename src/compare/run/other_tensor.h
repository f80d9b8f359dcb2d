// The pattern that takes the whole run to see: a tensor holds the values of another.
#pragma once

#include "compare/run/comparison.h"

namespace tolera {

// For each failing tensor that has no cause yet. It reads a few values of every tensor that has the shape of one.
void find_other_tensors(const Comparison& comparison, const CompareOptions& options, const Progress& progress,
                        Report& report);

}  // namespace tolera
