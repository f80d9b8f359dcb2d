// One more pass over a failing pair, which finds where the mismatches lie and how large they are.
#pragma once

#include "compare/diagnosis/failure.h"
#include "compare/diagnosis/spread.h"

namespace tolera::diagnosis {

struct MismatchSummary {
  std::vector<Spread::Axis> axes;
  bool one_wrong_value;  // every mismatching actual value is that of the first
  Diagnosis diagnosis;   // as yet without patterns
};

MismatchSummary summarise_mismatches(const Failure& failure);

}  // namespace tolera::diagnosis
