#include "compare/diagnosis/claims.h"

namespace tolera::diagnosis {

bool lacks_a_place(const Diagnosis& found) {
  return !has_place(found) && (!has_cause(found) || found.patterns.front().kind == "slice_scaled");
}

void take_places(Diagnosis places, Diagnosis& found) {
  if (!has_cause(found)) {
    found.patterns = std::move(places.patterns);
    return;
  }
  for (Pattern& pattern : places.patterns) {
    const bool tells_the_slices = pattern.kind == "region" && found.patterns.front().kind == "slice_scaled";
    if (tells_the_slices || pattern.kind == "nonfinite") found.patterns.push_back(std::move(pattern));
  }
}

}  // namespace tolera::diagnosis
