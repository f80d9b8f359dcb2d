// Faults of small values, which the noise of large ones and a tolerance would both let pass. `errors` are laid out like
// the tile.
#pragma once

#include <functional>

#include "compare/budget/tile.h"
#include "tally/scores.h"

namespace tolera {

// A tensor with fewer values is a list of numbers, which need have no noise in common.
inline constexpr int64_t kFewestAlike = 16;

// A line of a scored tile that is over the limit for its length, and whose errors are one multiple of its truth, by
// more than chance gives in one of `tries` lines. Its position and axis are those in the tile.
std::optional<tally::WorstPart> find_scaled_line(const Tile& tile, const float* errors, const Lines& squares,
                                                 const std::function<double(double)>& limit_for, double tries);

// The offset of the largest error that exceeds `share` of its own truth, and of half of the values in each of its
// lines. Sums cancel only now and then, so where that many are small, they have been computed at their own size.
std::optional<int64_t> find_lost_value(const Tile& tile, const float* errors, float share, bool are_alike);

}  // namespace tolera
