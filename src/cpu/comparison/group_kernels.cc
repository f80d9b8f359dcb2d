#include "cpu/comparison/group_kernels.h"

#include <limits>

#include "cpu/comparison/tile_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/group_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/comparison/row_lanes-inl.h"
#include "cpu/comparison/tile_lanes-inl.h"

namespace tolera::HWY_NAMESPACE::rows {
namespace {

using Runs = cpu::GroupKernels::Runs;

HWY_INLINE V all_lanes(float value) { return hn::Set(Tag<float>(), value); }

HWY_INLINE cpu::ValueRange range_of_lanes(V lowest, V highest) {
  float ends[cpu::kTileBatch];
  store_folded<Fold::kLargest>({hn::Neg(lowest), highest, hn::Neg(lowest), highest}, ends);
  return {-ends[0], ends[1]};
}

// The lanes from `end` on are 0.
HWY_INLINE V load_until(const float* array, int64_t index, int64_t end) {
  if (HWY_LIKELY(index + kStep <= end)) return load(array, index);
  float lanes[kStep];
  for (int k = 0; k < kStep; ++k) lanes[k] = index + k < end ? array[index + k] : 0;
  return load<float>(lanes, 0);
}

HWY_INLINE void store_until(V values, float* array, int64_t index, int64_t end) {
  if (HWY_LIKELY(index + kStep <= end)) return hn::StoreU(values, Tag<float>(), array + index);
  float lanes[kStep];
  hn::StoreU(values, Tag<float>(), lanes);
  for (int k = 0; k < kStep; ++k) {
    if (index + k < end) array[index + k] = lanes[k];
  }
}

void widen_ranges(Runs runs, const float* truth, cpu::ValueRange* ranges) {
  for (const cpu::GroupRun& run : runs) {
    cpu::ValueRange& range = ranges[run.group];
    V lowest = all_lanes(range.lowest), highest = all_lanes(range.highest);
    for (int64_t i = run.row + run.first, end = i + run.length; i < end; i += kStep) {
      const V value = load_until(truth, i, end);
      lowest = hn::Min(lowest, value);
      highest = hn::Max(highest, value);
    }
    range = range_of_lanes(lowest, highest);
  }
}

void start_variances(const float* truth, int64_t size, float relative, float least, float* variances) {
  for (int64_t i = 0; i < size; i += kStep) {
    const V value = load(truth, i);
    hn::StoreU(all_lanes(relative) * value * value + all_lanes(least), Tag<float>(), variances + i);
  }
}

void add_variances(Runs runs, const float* truth, const cpu::GroupNoise* noise, float per_value, float* variances) {
  for (const cpu::GroupRun& run : runs) {
    const V least_step = all_lanes(noise[run.group].step), of_scale = all_lanes(noise[run.group].per_value);
    for (int64_t i = run.row + run.first, end = i + run.length; i < end; i += kStep) {
      const V value = load_until(truth, i, end), step = hn::Max(all_lanes(per_value) * hn::Abs(value), least_step);
      const V added = step * step * all_lanes(1.0F / 12) + of_scale * value * value;
      store_until(load_until(variances, i, end) + added, variances, i, end);
    }
  }
}

void take_roots(float* variances, int64_t size) {
  for (int64_t i = 0; i < size; i += kStep) hn::StoreU(hn::Sqrt(load(variances, i)), Tag<float>(), variances + i);
}

void add_sums(Runs runs, const float* truths, const float* errors_of_tile, const float* owns,
              const cpu::GroupNoise* noise, cpu::MostErrors most, cpu::GroupSums* all) {
  const V zero = all_lanes(0), least_own = all_lanes(std::numeric_limits<float>::min());
  for (const cpu::GroupRun& run : runs) {
    cpu::GroupSums& sums = all[run.group];
    const V step = all_lanes(noise[run.group].step), inner = all_lanes(noise[run.group].peak / 2);
    V errors = zero, error_squares = zero, noises = zero, moved = zero, truth = zero, products = zero;
    V reach = zero, lost = zero, sizes = zero, lowest = all_lanes(sums.lowest), highest = all_lanes(sums.highest);
    for (int64_t i = run.row + run.first, end = i + run.length; i < end; i += kStep) {
      const V value = load_until(truths, i, end), error = load_until(errors_of_tile, i, end);
      const V own = load_until(owns, i, end), size = hn::Abs(value);
      const V large = hn::IfThenZeroElse(size < step, value), small = hn::IfThenElseZero(size < step, size);
      const V most_error = hn::IfThenElse(size < inner, all_lanes(most.inner), all_lanes(most.outer)) * own;
      errors = errors + error;
      error_squares = hn::MulAdd(error, error, error_squares);
      noises = noises + own;
      moved = moved + one_if<float>(hn::Abs(error) > most_error);
      truth = hn::MulAdd(large, large, truth);
      products = hn::MulAdd(large, error, products);
      reach = hn::MulAdd(hn::Abs(large), own, reach);
      lost = hn::MulAdd(small, small - hn::IfThenElseZero(small + small > step, step), lost);
      sizes = sizes + size / hn::Max(own, least_own);
      lowest = hn::Min(lowest, value + error);
      highest = hn::Max(highest, value + error);
    }
    float first[cpu::kTileBatch], second[cpu::kTileBatch];
    store_folded({errors, error_squares, noises, moved}, first);
    store_folded({truth, products, reach, lost}, second);
    const cpu::ValueRange range = range_of_lanes(lowest, highest);
    sums = {sums.count + static_cast<float>(run.length),
            sums.errors + first[0],
            sums.error_squares + first[1],
            sums.noises + first[2],
            sums.moved + first[3],
            sums.truth + second[0],
            sums.products + second[1],
            sums.reach + second[2],
            sums.lost + second[3],
            sums.sizes + static_cast<float>(total(sizes)),
            range.lowest,
            range.highest};
  }
}

}  // namespace
}  // namespace tolera::HWY_NAMESPACE::rows

namespace tolera::HWY_NAMESPACE {

cpu::GroupKernels list_group_kernels() {
  return {rows::widen_ranges, rows::start_variances, rows::add_variances, rows::take_roots, rows::add_sums};
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const tolera::cpu::GroupKernels& tolera::cpu::group_kernels() {
  static const GroupKernels kernels = TOLERA_FOR_TARGET(list_group_kernels)();
  return kernels;
}
#endif
