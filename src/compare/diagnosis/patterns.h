// Each function appends the patterns of one sort that the data bears out.
#pragma once

#include "compare/diagnosis/second_look.h"

namespace tolera::diagnosis {

// region, periodic, constant, nonfinite: read off the second look.
void add_mismatch_patterns(const Suspect& suspect, const Findings& findings, std::vector<Pattern>& patterns);

// The right values in the wrong places.
void add_permutation(const Suspect& suspect, std::vector<Pattern>& patterns);
void add_shift(const Suspect& suspect, const Findings& findings, std::vector<Pattern>& patterns);

// scaled, offset, rounded: fitted to a sample, and then checked everywhere.
void add_value_patterns(const Suspect& suspect, std::vector<Pattern>& patterns);

}  // namespace tolera::diagnosis
