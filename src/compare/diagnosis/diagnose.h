#pragma once

#include "compare/diagnosis/failure.h"

namespace tolera::diagnosis {

// A cause says what happened to the values; a place, where the mismatches lie and what they are. kPlaces is for
// mismatches that were picked for standing out from the noise. Both scopes give a cause that holds in only a part of
// the tensor, with its place.
enum class Scope { kAll, kPlaces };

// For a pair of one shape that has mismatches.
Diagnosis diagnose(const Failure& failure, Scope scope);

// For a pair whose shapes differ. The first says whether the second could find anything.
bool may_be_related(const Dims& actual, const Dims& expected);
Diagnosis diagnose_shapes(const Failure& failure);

// A tolerance wider than the failure's, which the pair's own noise passes and its worst mismatches do not.
std::optional<Criterion> criterion_beyond_noise(const Failure& failure, const std::vector<Element>& worst);

}  // namespace tolera::diagnosis
