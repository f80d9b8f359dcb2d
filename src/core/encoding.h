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
    kOffset,     // they span its values, and zero
    kCodebook,   // as kSymmetric, but only some combinations of levels exist
  };
  // With an importance matrix, a quantiser fits each scale to the values that matter, and may give up the others.
  enum class Fit { kNever, kPossible, kFitted };

  std::string_view name;
  Grid grid = Grid::kIntegers;
  double typical_error = 0;  // the rel_l2 of normally distributed values
  FloatFormat format{};

  // Groups and blocks are runs along the last axis. A group has one scale, which is a multiple of its block's.
  int group = 1;
  int block = 1;
  double steps = 0;           // across a group's span
  double scale_steps = 0;     // across a block's largest span, for the scales of its groups; 0 if they are exact
  double relative_error = 0;  // what uneven levels add, as a share of each value
  double least_value = 0;     // a smaller block may be lost, since its scale underflows
  Fit fit = Fit::kNever;

  bool has_scales() const { return group > 1; }
};

}  // namespace tolera
