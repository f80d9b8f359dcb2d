#include "api/summary.h"

#include <algorithm>
#include <mutex>

#include "core/layout.h"
#include "cpu/comparison/pair_block.h"
#include "cpu/threads.h"
#include "ops/exact_measures.h"

namespace tolera {
namespace {

constexpr int64_t kTileElements = 8192;

// In long double, which holds every 64-bit integer.
struct Range {
  long double min = INFINITY;
  long double max = -INFINITY;
  int64_t nan = 0;
  int64_t inf = 0;

  void merge(const Range& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    nan += other.nan;
    inf += other.inf;
  }
};

Range range_of(cpu::BlockSide& values, int64_t count) {
  Range range;
  if (!values.fits_doubles()) {
    for (const ops::Exact& value : values.exact_values()) {
      const long double real = is_complex(values.dtype()) ? ops::exact_size(value) : ops::real_part(value);
      range.merge(value.is_finite() ? Range{real, real} : Range{.nan = value.is_nan(), .inf = !value.is_nan()});
    }
    return range;
  }
  double min = INFINITY;
  double max = -INFINITY;
  for (const double value : std::span(values.doubles(), count)) {
    if (!std::isfinite(value)) {
      ++(std::isnan(value) ? range.nan : range.inf);
    } else if (value < min || value > max) {
      min = std::min(min, value);
      max = std::max(max, value);
    }
  }
  return {min, max, range.nan, range.inf};
}

// Adding 0 turns -0 into +0, so that the order of the elements does not show.
Number number_of(long double value, DType dtype) {
  if (dtype == DType::kU64) return static_cast<uint64_t>(value);
  return is_integral(dtype) ? Number(static_cast<int64_t>(value)) : Number(static_cast<double>(value) + 0.0);
}

}  // namespace

TensorSummary summarize(const TensorSource& source) {
  const std::unique_ptr<TensorReader> reader = source.open(source.shape);
  const Tiling boxes(source.shape, choose_tile(source.shape, {&reader->layout().strides, 1}, 8 * kTileElements));
  std::mutex mutex;
  Range total;
  cpu::parallel_for(boxes.count(), [&](int64_t begin, int64_t end) {
    Scratch scratch;
    cpu::BlockSide values(source.dtype);
    Range range;
    for (int64_t number = begin; number < end; ++number) {
      const View view = reader->read(boxes.at(number), scratch);
      cpu::for_each_tile(view, view, kTileElements, [&](const Box& tile, const void* stored, const void*) {
        values.reset(stored, element_count(tile.extent));
        range.merge(range_of(values, element_count(tile.extent)));
      });
    }
    const std::lock_guard lock(mutex);
    total.merge(range);
  });
  if (total.min > total.max) return {.nan = total.nan, .inf = total.inf};
  return {number_of(total.min, source.dtype), number_of(total.max, source.dtype), total.nan, total.inf};
}

}  // namespace tolera
