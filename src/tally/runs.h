// What a pass finds out about the small parts of a tensor. A run is a few neighbours along one axis.
#pragma once

#include <cmath>

#include "core/elements.h"

namespace tolera::tally {

// Runs start at multiples of this, but the last of a line overlaps the one before it. A shorter axis is one run.
inline constexpr int64_t kRunLength = 16;

// A run along the last axis is small, whatever its peak, if so many of its values are tiny but not zero.
inline constexpr int kTinyValuesOfSmallRun = 8;

struct Runs {
  // The least of the runs' largest magnitudes, among runs that are not all zero. A small run makes it 0.
  double least_peak = INFINITY;
  int64_t zeros = 0;  // in the runs along the last axis

  TOLERA_ELEMENT void merge(const Runs& other) {
    least_peak = std::fmin(least_peak, other.least_peak);
    zeros += other.zeros;
  }
};

}  // namespace tolera::tally
