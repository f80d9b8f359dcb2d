// One more pass over a failing pair, which finds where the mismatches lie and how large they are.
#pragma once

#include "compare/diagnosis/spread.h"
#include "compare/diagnosis/suspect.h"

namespace tolera::diagnosis {

struct Findings {
  std::vector<Spread::Axis> axes;
  bool one_wrong_value;  // every mismatching actual value is that of the first
  Diagnosis diagnosis;   // as yet without patterns
};

Findings take_second_look(const Suspect& suspect);

}  // namespace tolera::diagnosis
