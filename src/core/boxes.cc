#include "core/boxes.h"

#include <algorithm>

namespace tolera {

bool holds(const Box& box, const Dims& index) {
  for (int axis = 0; axis < index.size(); ++axis) {
    if (index[axis] < box.origin[axis] || index[axis] >= box.origin[axis] + box.extent[axis]) return false;
  }
  return true;
}

Box box_from(int64_t position, int64_t most, const Dims& shape) {
  Box box{unravel(position, shape), Dims::filled(shape.size(), 1)};
  int64_t inner = 1;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    box.extent[axis] = std::min(shape[axis] - box.origin[axis], most / inner);
    inner *= shape[axis];
    if (box.extent[axis] < shape[axis]) break;
  }
  return box;
}

Box box_around(const Dims& index, const Dims& shape, int64_t elements, int whole_axis) {
  Box box{index, Dims::filled(shape.size(), 1)};
  if (whole_axis >= 0) box.extent[whole_axis] = shape[whole_axis];
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      const int64_t room = elements / (element_count(box.extent) / box.extent[axis]);
      const int64_t grown = std::min({2 * box.extent[axis], shape[axis], room});
      has_grown = has_grown || grown > box.extent[axis];
      box.extent[axis] = std::max(box.extent[axis], grown);
    }
  }
  for (int axis = 0; axis < shape.size(); ++axis) {
    box.origin[axis] = std::clamp<int64_t>(index[axis] - box.extent[axis] / 2, 0, shape[axis] - box.extent[axis]);
  }
  return box;
}

}  // namespace tolera
