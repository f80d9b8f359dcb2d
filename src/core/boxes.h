// Arithmetic on boxes within a shape.
#pragma once

#include "core/layout.h"
#include "core/tiling.h"

namespace tolera {

inline Box whole_box(const Dims& shape) { return {Dims::filled(shape.size(), 0), shape}; }

bool holds(const Box& box, const Dims& index);

// The largest box that starts at `position` and covers no more than the next `most` elements.
Box box_from(int64_t position, int64_t most, const Dims& shape);

// A box of about `elements` that holds an index. It has all of `whole_axis`, if that is one, and shares the rest
// evenly.
Box box_around(const Dims& index, const Dims& shape, int64_t elements, int whole_axis = -1);

// For each position of a dense array, in order, calls `visit` with its offset under other strides.
template <class Visit>
void for_each_offset(const Dims& shape, const Dims& strides, const Visit& visit) {
  // The last axes that step evenly make one loop.
  int outer = shape.size();
  int64_t run = 1;
  int64_t step = 0;
  for (; outer > 0 && (run == 1 || shape[outer - 1] == 1 || strides[outer - 1] == run * step); --outer) {
    if (run == 1) step = strides[outer - 1];
    run *= shape[outer - 1];
  }
  Dims index = Dims::filled(outer, 0);
  int64_t offset = 0;
  for (int64_t left = element_count(shape) / run; left > 0; --left) {
    for (int64_t i = 0; i < run; ++i) visit(offset + i * step);
    for (int axis = outer - 1; axis >= 0; --axis) {
      offset += strides[axis];
      if (++index[axis] < shape[axis]) break;
      offset -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
}

}  // namespace tolera
