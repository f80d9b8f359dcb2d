// Values that stand far above all others, as those do that fill a mask. They say nothing of the others' noise.
#pragma once

#include <cmath>
#include <functional>
#include <span>

#include "cpu/comparison/tile_kernels.h"

namespace tolera {

// Whether a value is what rounding in f64 leaves of a sum that should be zero, given its square and that of the terms.
// Anything smaller still is data again, since such a residue is either 0 or about a step of the terms.
template <class T>
bool may_be_residue(T square, T terms) {
  return (square < T{0x1p-88} * terms) & (square > T{0x1p-120} * terms);
}

// Sums of large terms come out small now and then, and so fill the range below the largest. Where none lies from an
// eighth of the largest down to an eighth of that, the large values are no such sums.
inline constexpr double kGapBelowFills = 8;

struct Fills {
  double least = INFINITY;  // by size
  double data_peak;         // of the other values
  double data_rms = 0;
};

// For float and double. The reference is seldom needed, and may be null.
template <class T>
Fills find_fills(std::span<const T> truth, const std::function<const T*()>& reference, const cpu::TileRange& range);

}  // namespace tolera
