#pragma once

#include "compare/diagnosis/suspect.h"

namespace tolera::diagnosis {

// A cause says what happened to the values; a place, where the mismatches lie and what they are. kPlaces is for
// mismatches that were picked for standing out from the noise.
enum class Scope { kAll, kCauses, kPlaces };

// For a pair of one shape that has mismatches.
Diagnosis diagnose(const Suspect& suspect, Scope scope);

// For a pair whose shapes differ. The first says whether the others could find anything.
bool may_be_related(const Dims& actual, const Dims& expected);
Diagnosis diagnose_shapes(const Suspect& suspect);
std::optional<Pattern> find_order_of_axes(const Suspect& suspect);

// A tolerance wider than the suspect's, which the pair's own noise passes and its worst mismatches do not.
std::optional<Criterion> criterion_beyond_noise(const Suspect& suspect, const std::vector<Element>& worst);

bool has_cause(const Diagnosis& found);
bool has_place(const Diagnosis& found);
// Whether a place would add to it. Under most causes, one only tells where the data let the error exceed the tolerance.
bool lacks_a_place(const Diagnosis& found);
// Keeps the cause of `found`, if it has one, and those patterns of `places` that add to it.
void take_places(Diagnosis places, Diagnosis& found);

}  // namespace tolera::diagnosis
