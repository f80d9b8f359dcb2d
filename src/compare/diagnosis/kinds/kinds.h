// The detectors, one for each kind of pattern. diagnose.cc has the order in which they are tried.
#pragma once

#include "compare/diagnosis/box_search.h"
#include "compare/diagnosis/sampled_failure.h"
#include "compare/diagnosis/slice_sums.h"

namespace tolera::diagnosis {

// Causes that change the values (see value_fit.h).
std::optional<Pattern> find_rounded(const SampledFailure& failure);
std::optional<Cause> find_scaled(const SampledFailure& failure);
std::optional<Cause> find_offset(const SampledFailure& failure);

// Causes that move them (see move_trial.h). A permutation is also sought where the shapes differ.
std::optional<Pattern> find_permuted(const Failure& failure);
std::optional<Cause> find_shifted(const SampledFailure& failure);
std::optional<Pattern> find_shifted_far(const SampledFailure& failure);  // by half of an axis or more
std::optional<Pattern> find_reversed(const SampledFailure& failure);
std::optional<Pattern> find_reordered(const SampledFailure& failure);
std::optional<Pattern> find_repacked(const SampledFailure& failure);         // the codes within integers
std::optional<Pattern> find_codes_reordered(const SampledFailure& failure);  // decoded, with scales that stayed

// Causes that are told by sums over slices (see slice_sums.h). Under a quantiser's noise, the first two give `ranges`
// if just the slices of a box have changed.
std::optional<Cause> find_slice_scaled(const SampledFailure& failure);
std::optional<Cause> find_slice_offset(const SampledFailure& failure);
// Where one number holds within the tolerance, which it also does for numbers that are only nearly alike.
std::optional<Cause> find_rival_by_slice(const SampledFailure& failure, Term term);
std::optional<Pattern> find_rotated(const SampledFailure& failure);

// A cause that is told by the singular values of a sample (see matrix_sample.h).
std::optional<Pattern> find_low_rank(const SampledFailure& failure);

// Causes that lie in a dtype.
std::optional<Pattern> find_reinterpreted(const SampledFailure& failure);
std::optional<Pattern> find_overflow(const SampledFailure& failure);
std::optional<Pattern> find_biased(const SampledFailure& failure);

// Where the mismatches lie (see place.h). With `allows_strays`, a few may lie outside.
struct Places {
  std::vector<Pattern> patterns{};
  std::optional<Cover> cover{};  // in which to look for a cause
};
Places find_places(const SampledFailure& failure, bool is_constant, bool allows_strays);
std::vector<Pattern> find_periodic(const SampledFailure& failure);
Pattern pattern_of(const Cover& cover, const Failure& failure);

// Whether the mismatches have one value, and that is no accident even if they have no place.
bool is_constant_by_itself(const SampledFailure& failure);
Pattern constant_pattern(const SampledFailure& failure, bool has_a_place);

}  // namespace tolera::diagnosis
