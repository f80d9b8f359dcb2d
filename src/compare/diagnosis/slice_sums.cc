#include "compare/diagnosis/slice_sums.h"

#include <cmath>
#include <mutex>

#include "compare/views/adapted_readers.h"
#include "core/boxes.h"

namespace tolera::diagnosis {
namespace {

// 12 MiB of sums.
constexpr int64_t kSlicesPerBatch = 1 << 18;

void add_run(SliceSums& total, const double* actual, const double* expected, int64_t count) {
  SliceSums sums;
  for (int64_t i = 0; i < count; ++i) sums.add(actual[i], expected[i]);
  total.merge(sums);
}

std::vector<SliceSums> sum_dense(const double* actual, const double* expected, const Box& box, const Dims& slice) {
  std::vector<SliceSums> sums(element_count(slices_in(box, slice).extent));
  for_each_run(box, slice, [&](int64_t number, int64_t start, int64_t count) {
    add_run(sums[number], actual + start, expected + start, count);
  });
  return sums;
}

std::vector<SliceSums> sum_in_a_pass(const Failure& failure, const Dims& slice) {
  const Dims counts = slices_in(whole_box(failure.shape()), slice).extent;
  const Dims strides = dense_strides(counts);
  std::vector<SliceSums> total(element_count(counts));
  std::mutex mutex;
  all_values(failure, [&](const Box& tile, const double* actual, const double* expected) {
    const std::vector<SliceSums> sums = sum_dense(actual, expected, tile, slice);
    const Box slices = slices_in(tile, slice);
    SliceSums* const first = &total[offset_of(slices.origin, strides)];
    const SliceSums* own = sums.data();
    const std::lock_guard lock(mutex);
    for_each_offset(slices.extent, strides, [&](int64_t number) { first[number].merge(*own++); });
    return true;
  });
  return total;
}

}  // namespace

Box slices_in(const Box& box, const Dims& slice) {
  Box slices = box;
  for (int axis = 0; axis < slice.size(); ++axis) {
    slices.origin[axis] /= slice[axis];
    slices.extent[axis] = ceil_div(box.origin[axis] + box.extent[axis], slice[axis]) - slices.origin[axis];
  }
  return slices;
}

std::vector<SliceSums> sum_slices(const Pairs& pairs, const Box& box, const Dims& slice) {
  return sum_dense(pairs.actual.data(), pairs.expected.data(), box, slice);
}

bool all_slices(const Failure& failure, const Dims& slice,
                const std::function<bool(std::span<const SliceSums>)>& holds) {
  const Tiling batches(failure.shape(), box_of_tiles(failure.shape(), slice, kSlicesPerBatch * element_count(slice)));
  for (int64_t number = 0; number < batches.count(); ++number) {
    const SlicedReader actual(failure.actual, batches.at(number));
    const SlicedReader expected(failure.expected, batches.at(number));
    if (!holds(sum_in_a_pass({actual, expected, failure.report, failure.progress}, slice))) return false;
  }
  return true;
}

}  // namespace tolera::diagnosis
