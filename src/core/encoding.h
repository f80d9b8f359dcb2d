// Quantised and sub-byte data. A reader hands out the decoded values; this says how near the truth they can be.
#pragma once

#include <string_view>

#include "core/dtypes.h"

namespace tolera {

struct Encoding {
  enum class Grid {
    kIntegers,   // they have no rounding
    kFloats,     // each value stands alone, in `format`
    kSymmetric,  // a group's levels span its largest magnitude, on both sides of zero
    kRange,      // they span its smallest to its largest value
    kFromZero,   // likewise, but they start at zero or below
  };

  std::string_view name;
  Grid grid = Grid::kIntegers;
  double typical_error = 0;  // the rel_l2 of normally distributed values
  FloatFormat format{};

  // Groups and blocks are runs along the last axis. A group has one scale, which is a multiple of its block's.
  int group = 1;
  int block = 1;
  double steps = 0;        // across a group's span. For uneven levels, as many even ones as are as noisy
  double scale_steps = 0;  // of a group's scale, up to the largest of its block; 0 if it has one of its own
  double least_value = 0;  // a smaller block is lost, since its scale underflows
  bool is_fitted = false;  // quantisers fit its scales to the values that matter, and so may give up others

  bool has_scales() const { return group > 1; }
};

}  // namespace tolera
