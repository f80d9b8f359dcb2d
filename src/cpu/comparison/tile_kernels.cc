#include "cpu/comparison/tile_kernels.h"

#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "core/number.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/tile_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
// Each builds on those before it.
// clang-format off
#include "cpu/comparison/row_lanes-inl.h"
#include "cpu/comparison/tile_lanes-inl.h"
#include "cpu/comparison/tile_load-inl.h"
#include "cpu/comparison/tile_score-inl.h"
// clang-format on

namespace tolera::HWY_NAMESPACE::rows {
namespace {

// It keeps squares, and sums of them, within f32.
constexpr double kLeastScaledValue = 0x1p-30;
// Quantiles are counted in bins of a float's leading bits, 16 to each power of two.
constexpr int kBinShift = 19;

void sum_lines(const cpu::TileShape& shape, const float* values, const cpu::ByLine<float>& all_sums) {
  with_any_axes(all_sums, [&]<class Summed>(Summed) HWY_ATTR {
    const int64_t pitch = shape.pitch;
    for (Row row(shape); row.exists(); row.advance()) {
      RowSums<Summed> sums(all_sums, row);
      for (int64_t i = 0; i < pitch; i += kStep) sums.add(load(values + row.offset, i), i);
      sums.finish();
    }
  });
}

template <class Factors, class Summed>
void sum_squares_of_rows(const cpu::TileShape& shape, const float* values, const cpu::ByLine<const float> all_factors,
                         const cpu::ByLine<float> all_sums) {
  const int64_t pitch = shape.pitch;
  const V least = constant(all_factors != cpu::ByLine<const float>{} ? kLeastScaledValue : 0);
  for (Row row(shape); row.exists(); row.advance()) {
    const RowFigures<Factors> factors(all_factors, row);
    RowSums<Summed> sums(all_sums, row);
    for (int64_t i = 0; i < pitch; i += kStep) {
      const V term = larger(load(values + row.offset, i) * factors.product(i), least);
      sums.add_product(term, term, i);
    }
    sums.finish();
  }
}

void sum_squares(const cpu::TileShape& shape, const float* values, const cpu::ByLine<const float>& factors,
                 const cpu::ByLine<float>& sums) {
  with_any_axes(factors, [&]<class Factors>(Factors) HWY_ATTR {
    with_any_axes(sums, [&]<class Summed>(Summed)
                            HWY_ATTR { sum_squares_of_rows<Factors, Summed>(shape, values, factors, sums); });
  });
}

cpu::GrossErrors find_gross_errors(const float* truth, const float* errors, int64_t size, float share) {
  const V zero = constant(0);
  V largest_error = zero;
  size_t zeros = 0, wrong_zeros = 0;
  for (int64_t i = 0; i < size; i += kStep) {
    const V value = hn::Abs(load(truth, i)), error = hn::Abs(load(errors, i));
    const auto is_gross = error > constant(share) * value, is_zero = value == zero;
    largest_error = larger(largest_error, hn::IfThenElseZero(is_gross, error));
    if (hn::AllFalse(Tag<float>(), is_zero)) continue;
    zeros += hn::CountTrue(Tag<float>(), is_zero);
    wrong_zeros += hn::CountTrue(Tag<float>(), hn::And(is_zero, is_gross));
  }
  return {static_cast<float>(largest(largest_error)), static_cast<int64_t>(zeros), static_cast<int64_t>(wrong_zeros)};
}

int64_t count_above(const float* values, int64_t size, float bound) {
  size_t count = 0;
  for (int64_t i = 0; i < size; i += kStep) {
    count += hn::CountTrue(Tag<float>(), hn::Abs(load(values, i)) > constant(bound));
  }
  return static_cast<int64_t>(count);
}

void sum_blocks(const float* values, const int64_t* offsets, int64_t rows, int64_t run, int64_t count, float* sums) {
  for (int64_t first = 0; first < count; first += cpu::kTileBatch) {
    Batch batch;
    const float* blocks[cpu::kTileBatch];
#pragma GCC unroll 4
    for (int k = 0; k < cpu::kTileBatch; ++k) {
      batch[k] = constant(0);
      blocks[k] = values + std::min(first + k, count - 1) * run;
    }
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t i = offsets[row]; i < offsets[row] + run; i += kStep) {
#pragma GCC unroll 4
        for (int k = 0; k < cpu::kTileBatch; ++k) batch[k] = batch[k] + load(blocks[k], i);
      }
    }
    store_folded(batch, sums + first);
  }
}

void sum_pieces(const float* truth, const float* own, int64_t size, int64_t length, const cpu::PieceSums& out) {
  for (int64_t first = 0; first * length < size; first += cpu::kTileBatch) {
    Batch counts, sizes, levels;
#pragma GCC unroll 4
    for (int k = 0; k < cpu::kTileBatch; ++k) {
      counts[k] = sizes[k] = levels[k] = constant(0);
      const int64_t start = std::min((first + k) * length, size - length);
      for (int64_t i = start; i < start + length; i += kStep) {
        const V value = load(truth, i);
        const auto is_zero = value == constant(0);
        const V noise = hn::IfThenZeroElse(is_zero, load(own, i));
        counts[k] = counts[k] + hn::IfThenZeroElse(is_zero, constant(1));
        sizes[k] = hn::MulAdd(value, value, sizes[k]);
        levels[k] = hn::MulAdd(noise, noise, levels[k]);
      }
    }
    store_folded(counts, out.counts + first);
    store_folded(sizes, out.sizes + first);
    store_folded(levels, out.levels + first);
  }
}

// Calls `visit(figures, has_no_size, i)` for each vector. Beyond the end, both arrays are taken to be 0.
template <class Visit>
HWY_INLINE HWY_FLATTEN void for_each_figure(const float* figures, const float* sizes, int64_t count,
                                            const Visit& visit) {
  int64_t i = 0;
  for (; i + kStep <= count; i += kStep) visit(load(figures, i), load(sizes, i) == constant(0), i);
  if (i == count) return;
  float last[2][kStep] = {};
  std::copy(figures + i, figures + count, last[0]);
  std::copy(sizes + i, sizes + count, last[1]);
  visit(load(last[0], 0), load(last[1], 0) == constant(0), i);
}

double mean(const float* figures, const float* sizes, int64_t count) {
  V sum = constant(0), terms = sum;
  for_each_figure(figures, sizes, count, [&](V figure, auto has_no_size, int64_t /*i*/) HWY_ATTR {
    sum = sum + hn::IfThenZeroElse(has_no_size, figure);
    terms = terms + hn::IfThenZeroElse(has_no_size, constant(1));
  });
  return total(sum) / std::max(total(terms), 1.0);
}

// It halves the range of bins that may hold the quantile, since counting in narrow lanes beats a histogram.
double quantile(const float* figures, const float* sizes, int64_t count, double share) {
  const hn::CappedTag<int16_t, 32> words;
  const hn::Rebind<int32_t, Tag<float>> integers;
  const hn::Rebind<int16_t, Tag<float>> shorts;
  constexpr int kWords = hn::MaxLanes(words);
  // Figures that are left out lie below all bins.
  thread_local std::vector<int16_t> kept_bins;
  kept_bins.assign((count + kWords - 1) / kWords * kWords, -1);
  const std::span bins(kept_bins);
  auto lowest = hn::Set(integers, INT16_MAX), highest = hn::Set(integers, -1);
  int64_t kept = 0;
  for_each_figure(figures, sizes, count, [&, out = bins.data()](V figure, auto has_no_size, int64_t i) HWY_ATTR {
    const auto left_out = hn::BitCast(integers, hn::VecFromMask(Tag<float>(), has_no_size));
    const auto bin = hn::Or(hn::ShiftRight<kBinShift>(hn::BitCast(integers, figure)), left_out);
    lowest = hn::Min(lowest, hn::And(bin, hn::Set(integers, INT16_MAX)));
    highest = hn::Max(highest, bin);
    kept += kStep - static_cast<int64_t>(hn::CountTrue(Tag<float>(), has_no_size));
    hn::StoreU(hn::DemoteTo(shorts, bin), shorts, out + i);
  });
  if (kept == 0) return 0;

  const int64_t most_above = kept - 1 - static_cast<int64_t>(share * static_cast<double>(kept - 1));
  int low = hn::GetLane(hn::MinOfLanes(integers, lowest)), high = hn::GetLane(hn::MaxOfLanes(integers, highest));
  while (low < high) {
    const int middle = (low + high) / 2;
    const auto bound = hn::Set(words, static_cast<int16_t>(middle));
    auto counts = hn::Zero(words);
    for (size_t i = 0; i < bins.size(); i += kWords) {
      counts = counts - hn::VecFromMask(words, hn::LoadU(words, &bins[i]) > bound);
    }
    const int64_t above = static_cast<uint16_t>(hn::GetLane(hn::SumOfLanes(words, counts)));
    low = above > most_above ? middle + 1 : low;
    high = above > most_above ? high : middle;
  }
  return std::bit_cast<float>(low << kBinShift | 1 << (kBinShift - 1));
}

}  // namespace
}  // namespace tolera::HWY_NAMESPACE::rows

namespace tolera::HWY_NAMESPACE {

cpu::TileKernels list_tile_kernels() {
  using namespace rows;
  return {range,
          {load_tile<float>, load_groups<float>},
          {load_tile<double>, load_groups<double>},
          score,
          score_groups,
          sum_lines,
          sum_squares,
          sum_blocks,
          sum_pieces,
          find_gross_errors,
          count_above,
          mean,
          quantile};
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const tolera::cpu::TileKernels& tolera::cpu::tile_kernels() {
  static const TileKernels kernels = TOLERA_FOR_TARGET(list_tile_kernels)();
  return kernels;
}
#endif
