#pragma once

#include "compare/diagnosis/suspect.h"

namespace tolera::diagnosis {

// For a pair that has mismatches, or whose shapes have the same sizes in another order.
Diagnosis diagnose(const Suspect& suspect);

}  // namespace tolera::diagnosis
