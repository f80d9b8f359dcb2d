#include "compare/diagnosis/claims.h"

#include <algorithm>
#include <string_view>

namespace tolera::diagnosis {
namespace {

template <class... Kinds>
bool is_one_of(const Pattern& pattern) {
  return (std::holds_alternative<Kinds>(pattern.kind) || ...);
}

template <class... Kinds>
bool has(const Diagnosis& found) {
  return std::any_of(found.patterns.begin(), found.patterns.end(), is_one_of<Kinds...>);
}

bool has(const Diagnosis& found, std::string_view kind) {
  return !found.further_patterns.empty() && found.further_patterns.front().kind == kind;
}

}  // namespace

bool has_cause(const Diagnosis& found) {
  return has<Pattern::Permuted, Pattern::Shifted, Pattern::Scaled, Pattern::Offset, Pattern::Rounded>(found) ||
         (!found.further_patterns.empty() && !has(found, "boxes"));
}

bool has_place(const Diagnosis& found) { return has<Pattern::Region, Pattern::Periodic>(found) || has(found, "boxes"); }

bool lacks_a_place(const Diagnosis& found) {
  return !has_place(found) && (!has_cause(found) || has(found, "slice_scaled"));
}

void take_places(Diagnosis places, Diagnosis& found) {
  if (!has_cause(found)) {
    found.patterns = std::move(places.patterns);
    found.further_patterns = std::move(places.further_patterns);
    return;
  }
  for (Pattern& pattern : places.patterns) {
    const bool tells_the_slices = is_one_of<Pattern::Region>(pattern) && has(found, "slice_scaled");
    if (tells_the_slices || is_one_of<Pattern::Nonfinite>(pattern)) found.patterns.push_back(std::move(pattern));
  }
}

}  // namespace tolera::diagnosis
