#include "compare/diagnosis/slice_sums.h"

#include <atomic>
#include <cmath>
#include <mutex>
#include <utility>

#include "cpu/staging.h"

namespace tolera::diagnosis {
namespace {

// Both sides stay in the second-level cache as doubles.
constexpr int64_t kSliceSumTile = 16384;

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

bool all_tiles(const Failure& failure, const TileTest& holds) {
  std::atomic<bool> has_held = true;
  const auto test_box = [&](const Scan::Cursor& cursor) {
    cpu::InputStage actual(cursor.actual(), DType::kF64, DType::kF64);
    cpu::InputStage expected(cursor.expected(), DType::kF64, DType::kF64);
    const Dims strides[] = {cursor.actual().strides, cursor.expected().strides};
    const Tiling tiles(cursor.box().extent, choose_tile(cursor.box().extent, strides, kSliceSumTile));
    for (int64_t number = 0; number < tiles.count() && has_held; ++number) {
      Box tile = tiles.at(number);
      const auto* const own = static_cast<const double*>(actual.fetch(tile));
      const auto* const other = static_cast<const double*>(expected.fetch(tile));
      for (int axis = 0; axis < tile.origin.size(); ++axis) tile.origin[axis] += cursor.box().origin[axis];
      if (!holds(tile, own, other)) has_held = false;
    }
  };
  const auto work = [&](Scan::Cursor& cursor) {
    while (cursor.next_chunk()) {
      while (has_held && cursor.next_box()) test_box(cursor);
    }
  };
  Scan(failure.actual, failure.expected).share(work, failure.progress);
  return has_held;
}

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
  all_tiles(failure, [&](const Box& tile, const double* actual, const double* expected) {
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
