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
std::optional<FurtherPattern> find_reversed(const Case& known);
std::optional<FurtherPattern> find_reordered(const Case& known);

// Causes that are told by sums over slices (see slice_sums.h). `factor` is what all slices are known to share.
std::optional<FurtherPattern> find_slice_scaled(const Case& known, double factor);
std::optional<FurtherPattern> find_rotated(const Case& known);

// Causes that lie in a dtype.
std::optional<FurtherPattern> find_reinterpreted(const Case& known);
std::optional<FurtherPattern> find_overflow(const Case& known);
std::optional<FurtherPattern> find_biased(const Case& known);

// Where the shapes differ.
std::optional<FurtherPattern> find_reshaped(const Suspect& suspect);
std::optional<FurtherPattern> find_padded(const Suspect& suspect);

// Where the mismatches lie (see place.h).
std::vector<Pattern> find_periodic(const Case& known);
std::optional<Pattern> find_region(const Case& known, bool is_constant);
// With `allows_strays`, a few mismatches may lie outside, and the pattern may have a single box.
std::optional<FurtherPattern> find_boxes(const Case& known, bool is_constant, bool allows_strays);

// What they are. Mismatches that have a place are known not to be noise.
std::optional<Pattern> find_constant(const Case& known, bool have_a_place);
std::optional<Pattern> find_nonfinite(const Case& known);

}  // namespace tolera::diagnosis
