// One function, in a file of its own, for each kind of pattern. diagnose.cc settles their rivalry.
#pragma once

#include "compare/diagnosis/case.h"

namespace tolera::diagnosis {

// Causes that change the values (see value_fit.h).
std::optional<Cause> find_rounded(const Case& known);
std::optional<Cause> find_scaled(const Case& known);
std::optional<Cause> find_offset(const Case& known);

// Causes that move them (see move_trial.h). A permutation is also sought where the shapes differ.
std::optional<Cause> find_permuted(const Suspect& suspect);
std::optional<Cause> find_shifted(const Case& known);

// Where the mismatches lie (see place.h).
std::vector<Pattern> find_periodic(const Case& known);
std::optional<Pattern> find_region(const Case& known, bool is_constant);

// What they are. Mismatches that have a place are known not to be noise.
std::optional<Pattern> find_constant(const Case& known, bool have_a_place);
std::optional<Pattern> find_nonfinite(const Case& known);

}  // namespace tolera::diagnosis
