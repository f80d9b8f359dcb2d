#include "compare/diagnosis/claims.h"

#include "compare/diagnosis/place.h"
#include "core/layout.h"

namespace tolera::diagnosis {
namespace {

// Every RoPE turns some channels too little to mismatch, so only a place that leaves out rows says more.
bool leaves_out_rows(const Pattern& place, const ErrorMap& map) {
  std::vector<Pattern::Ranges> boxes = place.ranges ? std::vector(1, *place.ranges) : place.boxes;
  if (boxes.empty()) return true;
  for (Pattern::Ranges& box : boxes) box.pop_back();
  Pattern::Ranges hull = boxes.front();
  for (const Pattern::Ranges& box : boxes) {
    for (size_t k = 0; k < box.size(); ++k)
      hull[k] = {std::min(hull[k][0], box[k][0]), std::max(hull[k][1], box[k][1])};
  }
  return std::min(volume_of(boxes), volume_of({hull})) <= kMostShareOfPlace * map.rows * map.cell_height;
}

// Among many slices with a number each, one that has no error is nothing to point out.
bool spares_one_of_many(const Pattern& place, const Dims& shape) {
  if (!place.ranges || volume_of({*place.ranges}) <= kMostShareOfPlace * element_count(shape)) return false;
  int64_t spared = 0;
  for (int axis = 0; axis < shape.size(); ++axis)
    spared += shape[axis] - ((*place.ranges)[axis][1] - (*place.ranges)[axis][0]);
  return spared == 1;
}

bool may_spare_a_part(const Pattern& cause) {
  return cause.kind == "slice_scaled" || cause.kind == "slice_offset" || cause.kind == "rotated" ||
         cause.kind == "low_rank";
}

}  // namespace

bool lacks_a_place(const Diagnosis& found) {
  return std::ranges::none_of(
      found.patterns, [](const Pattern& own) { return is_place(own) || (is_cause(own) && !may_spare_a_part(own)); });
}

bool yields_to_a_part(const Diagnosis& found) {
  if (!has_cause(found)) return true;
  const Pattern& cause = found.patterns.front();
  return cause.kind == "slice_offset" || cause.kind == "low_rank" || (cause.group && cause.group->size() > 1);
}

void take_places(Diagnosis places, const Dims& shape, Diagnosis& found) {
  if (!has_cause(found) || (has_cause(places) && yields_to_a_part(found))) {
    found.patterns = std::move(places.patterns);
    return;
  }
  const bool wants_place = lacks_a_place(found);
  const bool is_rotated = found.patterns.front().kind == "rotated";
  for (Pattern& own : places.patterns) {
    const bool adds_place = wants_place && is_place(own) && !spares_one_of_many(own, shape) &&
                            (!is_rotated || leaves_out_rows(own, found.map));
    if (adds_place || own.kind == "nonfinite") found.patterns.push_back(std::move(own));
  }
}

}  // namespace tolera::diagnosis
