// One function, in a file of its own, for each kind of pattern. diagnose.cc settles their rivalry.
#pragma once

#include "compare/diagnosis/sampled_failure.h"

namespace tolera::diagnosis {

// Causes that change the values (see value_fit.h).
std::optional<Cause> find_rounded(const SampledFailure& failure);
std::optional<Cause> find_scaled(const SampledFailure& failure);
std::optional<Cause> find_offset(const SampledFailure& failure);

// Causes that move them (see move_trial.h). A permutation is also sought where the shapes differ.
std::optional<Cause> find_permuted(const Failure& failure);
std::optional<Cause> find_shifted(const SampledFailure& failure);
std::optional<Pattern> find_reversed(const SampledFailure& failure);
std::optional<Pattern> find_reordered(const SampledFailure& failure);

// Causes that are told by sums over slices (see slice_sums.h). `factor` is what all slices are known to share.
std::optional<Pattern> find_slice_scaled(const SampledFailure& failure, double factor);
std::optional<Pattern> find_rotated(const SampledFailure& failure);

// Causes that lie in a dtype.
std::optional<Pattern> find_reinterpreted(const SampledFailure& failure);
std::optional<Pattern> find_overflow(const SampledFailure& failure);
std::optional<Pattern> find_biased(const SampledFailure& failure);

// Where the shapes differ.
std::optional<Pattern> find_reshaped(const Failure& failure);
std::optional<Pattern> find_padded(const Failure& failure);

// Where the mismatches lie (see place.h).
std::vector<Pattern> find_periodic(const SampledFailure& failure);
std::optional<Pattern> find_region(const SampledFailure& failure, bool is_constant);
// With `allows_strays`, a few mismatches may lie outside, and the pattern may have a single box.
std::optional<Pattern> find_boxes(const SampledFailure& failure, bool is_constant, bool allows_strays);

// What they are. Mismatches that have a place are known not to be noise.
std::optional<Pattern> find_constant(const SampledFailure& failure, bool have_a_place);
std::optional<Pattern> find_nonfinite(const SampledFailure& failure);

}  // namespace tolera::diagnosis
