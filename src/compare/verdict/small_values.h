// Faults of small values, which the noise of large ones and a tolerance would both let pass.
#pragma once

#include <functional>

#include "compare/budget/tile.h"
#include "tally/scores.h"

namespace tolera {

// A line of a scored tile that is over the limit for its length, and either scaled or, if it is small, unrelated to its
// truth. Its position and axis are those in the tile.
std::optional<tally::WorstPart> find_wrong_line(const Tile& tile, const Lines& squares,
                                                const std::function<double(double)>& limit_for, double elements);

// The offset of the largest error that the size of the other values does not excuse.
std::optional<int64_t> find_lost_value(const Tile& tile, double rtol, double elements);

}  // namespace tolera
