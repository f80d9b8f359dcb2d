// What values show of a quantisation that no dtype and no file declares, as those of a dequantised weight do.
#pragma once

#include <span>

#include "compare/diagnosis/failure.h"
#include "compare/views/sample.h"

namespace tolera::diagnosis {

inline constexpr double kLargestFp8Code = 448;

// If one side is the other rounded to a few levels, before or after a factor or an offset, the largest rel_l2 that this
// rounding explains; else 0. The pairs are neighbours.
double rounding_shown_by(const Pairs& pairs);
// The same near an index, for levels that are shared along either of the last two long axes.
double rounding_shown_by(const Failure& failure, const Dims& index);

// The step of values that lie on an even grid and have some of its levels twice; else 0.
double step_between_levels(std::vector<double> values);

// Whether the values are small integers, or have the digits and the range of a 4-bit or 8-bit float.
bool look_like_codes(std::span<const double> values);

}  // namespace tolera::diagnosis
