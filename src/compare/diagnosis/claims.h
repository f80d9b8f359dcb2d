// What the patterns of a diagnosis claim, and which may stand beside each other.
#pragma once

#include "tolera/report.h"

namespace tolera::diagnosis {

bool has_cause(const Diagnosis& found);
bool has_place(const Diagnosis& found);
// Whether a place would add to it. Under most causes, one only tells where the data let the error exceed the tolerance.
bool lacks_a_place(const Diagnosis& found);
// Keeps the cause of `found`, if it has one, and those patterns of `places` that add to it.
void take_places(Diagnosis places, Diagnosis& found);

}  // namespace tolera::diagnosis
