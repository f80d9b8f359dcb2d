// What the patterns of a diagnosis claim, and which may stand beside each other.
#pragma once

#include <algorithm>

#include "tolera/report.h"

namespace tolera::diagnosis {

// A place says where the mismatches lie, and a cause what happened to the values. The rest describe the wrong values.
inline bool is_place(const Pattern& own) {
  return own.kind == "region" || own.kind == "periodic" || own.kind == "boxes";
}
inline bool is_cause(const Pattern& own) { return !is_place(own) && own.kind != "constant" && own.kind != "nonfinite"; }

inline bool has_cause(const Diagnosis& found) { return std::ranges::any_of(found.patterns, is_cause); }
inline bool has_place(const Diagnosis& found) { return std::ranges::any_of(found.patterns, is_place); }

// Whether a place would add to it. A slice's factor may be 1, and its offset or angle 0; under the other causes, a
// place only tells where the data let the error exceed the tolerance.
bool lacks_a_place(const Diagnosis& found);
// Whether one cause that holds in just the place of the mismatches would be simpler than what has been found.
bool yields_to_a_part(const Diagnosis& found);
// Keeps the cause of `found`, if it has one that does not yield, and those patterns of `places` that add to it.
void take_places(Diagnosis places, const Dims& shape, Diagnosis& found);

}  // namespace tolera::diagnosis
