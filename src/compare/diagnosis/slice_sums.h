// Sums over each slice of a pair of real tensors, from which its factor, its offset and its norms follow. A slice is
// given by its extent along each axis, so it may be a row, a channel, a group within a row, or a tile.
#pragma once

#include <cmath>

#include "compare/diagnosis/failure.h"
#include "compare/views/sample.h"
#include "core/layout.h"

namespace tolera::diagnosis {

// The one number that is fitted to a slice: actual is expected times it, or plus it.
enum class Term { kFactor, kOffset };

// Sums of errors, unlike those of actual's values, do not cancel when the two sides are nearly alike.
struct SliceSums {
  double count = 0;
  double value_sum = 0;  // expected
  double error_sum = 0;
  double values = 0;    // expected^2
  double products = 0;  // expected * error
  double errors = 0;    // error^2

  void add(double actual, double expected) {
    const double error = actual - expected;
    if (std::isfinite(error)) merge({1, expected, error, expected * expected, expected * error, error * error});
  }
  void merge(const SliceSums& other) {
    count += other.count;
    value_sum += other.value_sum;
    error_sum += other.error_sum;
    values += other.values;
    products += other.products;
    errors += other.errors;
  }

  // Least squares: the error is `slope` times expected, or times 1.
  double weight(Term term) const { return term == Term::kFactor ? values : count; }
  double moment(Term term) const { return term == Term::kFactor ? products : error_sum; }
  double slope(Term term) const { return weight(term) > 0 ? moment(term) / weight(term) : 0; }
  double number(Term term) const { return (term == Term::kFactor ? 1 : 0) + slope(term); }
  double left_by(Term term, double slope) const {
    return std::max(errors - slope * (2 * moment(term) - slope * weight(term)), 0.0);
  }
  // The fit takes one element's share of the noise with it, which this puts back.
  double left(Term term) const { return count > 1 ? left_by(term, slope(term)) * count / (count - 1) : 0; }

  double actual_values() const { return std::max(values + 2 * products + errors, 0.0); }
  // The squares about the mean.
  double variation() const { return values - value_sum * value_sum / count; }
  double actual_variation() const {
    return actual_values() - (value_sum + error_sum) * (value_sum + error_sum) / count;
  }
  // The squares that the noise is in proportion to.
  double sizes(Term term) const { return term == Term::kFactor ? actual_values() : std::max(actual_values(), values); }
  // The squared error to be explained. A tiny factor takes anything to nearly zero, so it must also beat zero.
  double fault(Term term) const { return term == Term::kFactor ? std::min(errors, actual_values()) : errors; }
};

// The slices that a box touches, counted along each axis.
Box slices_in(const Box& box, const Dims& slice);

// Calls `visit(number, start, count)` for each run of a dense box that lies in one slice. The numbers are row-major
// positions in `slices_in`.
template <class Visit>
void for_each_run(const Box& box, const Dims& slice, const Visit& visit) {
  const Box slices = slices_in(box, slice);
  const Dims strides = dense_strides(slices.extent);
  const int last = slice.size() - 1;
  const int64_t width = box.extent[last];
  const int64_t step = slice[last];
  const int64_t first_end = step - box.origin[last] % step;
  Dims index = box.origin;
  for (int64_t start = 0, count = element_count(box.extent); start < count; start += width) {
    int64_t number = 0;
    for (int axis = 0; axis < last; ++axis) number += (index[axis] / slice[axis] - slices.origin[axis]) * strides[axis];
    for (int64_t begin = 0, end = first_end; begin < width; begin = end, end += step) {
      visit(number++, start + begin, std::min(end, width) - begin);
    }
    for (int axis = last - 1; axis >= 0 && ++index[axis] == box.origin[axis] + box.extent[axis]; --axis) {
      index[axis] = box.origin[axis];
    }
  }
}

// A box of a failing pair, with its values in row-major order.
struct Window {
  Box box;
  Pairs pairs;

  Window(const Failure& failure, const Box& box)
      : box(box), pairs{values_in(failure.actual, box), values_in(failure.expected, box)} {}
};

// All sums leave out NaN and Inf. These pairs are those of the box.
std::vector<SliceSums> sum_slices(const Pairs& pairs, const Box& box, const Dims& slice);

// Takes a pass. Calls `holds` with batch after batch of slices, in row-major order, until it returns false.
bool all_slices(const Failure& failure, const Dims& slice,
                const std::function<bool(std::span<const SliceSums>)>& holds);

}  // namespace tolera::diagnosis
