// How the mismatches of a tensor are spread along each of its axes.
#pragma once

#include <vector>

#include "core/tiling.h"

namespace tolera::diagnosis {

class Spread {
 public:
  struct Axis {
    int64_t first;
    int64_t last;
    int64_t period = 0;  // the greatest common divisor of the distances between them; 0 while there are none
  };

  explicit Spread(const Dims& some_mismatch);

  // `close` marks the elements of a tile that has a mismatch, and is used up.
  void add(const Box& tile, uint8_t* close);
  void merge(const Spread& other);

  const std::vector<Axis>& axes() const { return axes_; }

 private:
  std::vector<Axis> axes_;
};

}  // namespace tolera::diagnosis
