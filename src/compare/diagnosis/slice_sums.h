// Sums over each slice of a pair of real tensors, from which its factor and its norms follow.
#pragma once

#include "compare/diagnosis/failure.h"
#include "core/layout.h"

namespace tolera::diagnosis {

// Sums of errors, unlike those of the values, do not cancel when the two sides are nearly alike.
struct SliceSums {
  double values = 0;    // expected^2
  double products = 0;  // expected * error
  double errors = 0;    // error^2

  double factor() const { return values > 0 ? 1 + products / values : 1; }
  double left_by_factor() const { return values > 0 ? std::max(errors - products * (products / values), 0.0) : errors; }
  double actual_values() const { return std::max(values + 2 * products + errors, 0.0); }
};

// 96 MiB of sums.
inline constexpr int64_t kMostSlices = 1 << 22;

// A slice has one index along each of `axes`. For each axis of the shape, its stride among the slices' numbers, or 0.
Dims slice_strides(const Dims& shape, const Dims& axes);
int64_t slice_count(const Dims& shape, const Dims& axes);

// Both leave out NaN and Inf. The first is for dense arrays.
std::vector<SliceSums> sum_slices(const double* actual, const double* expected, const Dims& shape, const Dims& axes);
std::vector<SliceSums> sum_slices(const Failure& failure, const Dims& axes);

}  // namespace tolera::diagnosis
