#pragma once

#include "compare/diagnosis/failure.h"

namespace tolera::diagnosis {

// A cause says what happened to the values; a place, where the mismatches lie and what they are. kPlaces is for
// mismatches that were picked for standing out from the noise. Every scope gives a cause that holds in only a part of
// the tensor, with its place.
enum class Scope { kAll, kCauses, kPlaces };

// For a pair of one shape that has mismatches.
Diagnosis diagnose(const Failure& failure, Scope scope);

// For a pair whose shapes differ. The first says whether the others could find anything.
bool may_be_related(const Dims& actual, const Dims& expected);
Diagnosis diagnose_shapes(const Failure& failure);
std::optional<Pattern> find_order_of_axes(const Failure& failure);

}  // namespace tolera::diagnosis
