// What the report says of a tensor after it has failed.
#pragma once

#include "compare/run/pair_inputs.h"
#include "tally/tally.h"

namespace tolera {

// Finds the mismatches if the criterion has not, and diagnoses them if the options ask for that.
void look_into_failure(OpenPair& open, const CompareOptions& options, const tally::Tally& tally, TensorReport& report);

// For a pair whose shapes differ.
void look_into_shapes(OpenPair& open, TensorReport& report);

}  // namespace tolera
