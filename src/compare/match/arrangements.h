// The orders in which the axes of a tensor may lie.
#pragma once

#include "compare/derive/relaid.h"
#include "compare/views/scan.h"

namespace tolera {

// The sizes over 1, ascending. Transposing keeps them.
std::vector<int64_t> sorted_sizes_of(const Dims& shape);

// How many orders of the axes keep a shape. Axes of size 1 are all alike.
double count_axis_orders(const Dims& shape);

// The orders in which the axes of `from` may give `to`. Where there are too many to try, sums along each axis
// pick the likely ones.
std::vector<Dims> likely_axis_orders(const TensorReader& from, const TensorReader& to, const Progress& progress);

// Orders of slices are sought in so many arrangements, which is all that a tensor of rank 3 has.
inline constexpr size_t kMostArrangementsToOrder = 6;

// Ways to turn one shape into another with as many elements. The first keeps the values in row-major order; the others
// transpose, and may also split or join axes.
std::vector<Relayout> arrangements(const Dims& from, const Dims& to);

}  // namespace tolera
