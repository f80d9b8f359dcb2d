// Values that stand far above all others, as those do that fill a mask. They say nothing of the others' noise.
#pragma once

#include <cmath>
#include <span>

#include "cpu/comparison/tile_kernels.h"

namespace tolera {

struct Fills {
  double least = INFINITY;  // by size
  double data_peak;         // of the other values
  double data_rms = 0;
};

// For float and double. `reference` may be null, and `epsilon` is that of the dtype that is judged.
template <class T>
Fills find_fills(std::span<const T> truth, const T* reference, const cpu::TileRange& range, double epsilon);

}  // namespace tolera
