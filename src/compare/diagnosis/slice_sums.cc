#include "compare/diagnosis/slice_sums.h"

#include <cmath>
#include <mutex>
#include <utility>

#include "core/boxes.h"

namespace tolera::diagnosis {
namespace {

void add(SliceSums& sums, double actual, double expected) {
  const double error = actual - expected;
  if (!std::isfinite(error)) return;
  sums.values += expected * expected;
  sums.products += expected * error;
  sums.errors += error * error;
}

void merge(SliceSums& sums, const SliceSums& other) {
  sums.values += other.values;
  sums.products += other.products;
  sums.errors += other.errors;
}

// Two sums at a time, so that one addition need not wait for the last.
void add_run(SliceSums& sums, const double* actual, const double* expected, int64_t count) {
  SliceSums even;
  SliceSums odd;
  for (int64_t i = 0; i + 1 < count; i += 2) {
    add(even, actual[i], expected[i]);
    add(odd, actual[i + 1], expected[i + 1]);
  }
  if (count % 2 == 1) add(even, actual[count - 1], expected[count - 1]);
  merge(even, odd);
  merge(sums, even);
}

}  // namespace

Dims slice_strides(const Dims& shape, const Dims& axes) {
  Dims strides = Dims::filled(shape.size(), 0);
  int64_t stride = 1;
  for (int k = axes.size() - 1; k >= 0; --k) {
    strides[axes[k]] = stride;
    stride *= shape[axes[k]];
  }
  return strides;
}

int64_t slice_count(const Dims& shape, const Dims& axes) {
  int64_t count = 1;
  for (const int64_t axis : axes) count *= shape[axis];
  return count;
}

std::vector<SliceSums> sum_slices(const double* actual, const double* expected, const Dims& shape, const Dims& axes) {
  std::vector<SliceSums> sums(slice_count(shape, axes));
  const Dims strides = slice_strides(shape, axes);
  // The last axes make one run, which lies either in one slice or in slices that follow each other.
  const bool is_one_slice = strides.back() == 0;
  Dims outer = shape;
  int64_t run = 1;
  for (int axis = shape.size() - 1; axis >= 0 && (strides[axis] == 0) == is_one_slice; --axis) {
    run *= std::exchange(outer[axis], 1);
  }
  for_each_offset(outer, strides, [&](int64_t slice) {
    if (is_one_slice) {
      add_run(sums[slice], actual, expected, run);
    } else {
      for (int64_t i = 0; i < run; ++i) add(sums[slice + i], actual[i], expected[i]);
    }
    actual += run;
    expected += run;
  });
  return sums;
}

std::vector<SliceSums> sum_slices(const Failure& failure, const Dims& axes) {
  std::vector<SliceSums> total(slice_count(failure.shape(), axes));
  const Dims strides = slice_strides(failure.shape(), axes);
  std::mutex mutex;
  all_values(failure, [&](const Box& tile, const double* actual, const double* expected) {
    const std::vector<SliceSums> sums = sum_slices(actual, expected, tile.extent, axes);
    Dims slices = Dims::filled(tile.extent.size(), 1);
    for (const int64_t axis : axes) slices[axis] = tile.extent[axis];
    SliceSums* const first = &total[offset_of(tile.origin, strides)];
    const SliceSums* own = sums.data();
    const std::lock_guard lock(mutex);
    for_each_offset(slices, strides, [&](int64_t slice) { merge(first[slice], *own++); });
    return true;
  });
  return total;
}

}  // namespace tolera::diagnosis
