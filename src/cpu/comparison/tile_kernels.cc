#include "cpu/comparison/tile_kernels.h"

#include <cmath>
#include <limits>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/comparison/tile_kernels.cc"
#include "cpu/every_target.h"

HWY_BEFORE_NAMESPACE();
#include "cpu/comparison/row_lanes-inl.h"

namespace tolera::HWY_NAMESPACE::rows {
namespace {

using V = Vec<float>;
constexpr int kStep = kLanes<float>;
static_assert(cpu::kTileGranule % kStep == 0);

// It keeps squares, and sums of them, within f32.
constexpr double kLeastScaledValue = 0x1p-30;
// In noises. A truncating cast gives up to 3.5; a few larger errors are no bias.
constexpr double kMostBiasOfElement = 3;

HWY_INLINE V constant(double value) { return splat<float>(value); }

template <class Lanes>
HWY_INLINE Lanes within(Lanes value, Lanes bound) {
  return hn::Min(hn::Max(value, hn::Neg(bound)), bound);
}

template <class T>
HWY_INLINE auto as_floats(Vec<T> value) {
  if constexpr (std::is_same_v<T, float>) {
    return value;
  } else {
    return hn::DemoteTo(hn::Rebind<float, Tag<T>>(), value);
  }
}

template <class Floats>
HWY_INLINE void store(Floats value, float* array, int64_t index) {
  hn::StoreU(value, hn::DFromV<Floats>(), array + index);
}

template <class T>
cpu::TileRange range(const cpu::TileSides<T>& sides, int64_t size) {
  const Vec<T> zero = splat<T>(0);
  const T* const reference = sides.reference != nullptr ? sides.reference : sides.actual;
  Vec<T> peak = zero, least = splat<T>(INFINITY), nan_unless_finite = zero;
  for (int64_t i = 0; i < size; i += kLanes<T>) {
    const Vec<T> truth = hn::Abs(load(sides.truth, i));
    peak = hn::Max(peak, truth);
    least = hn::Min(least, hn::IfThenElse(truth == zero, splat<T>(INFINITY), truth));
    nan_unless_finite = hn::MulAdd(truth + load(sides.actual, i) + load(reference, i), zero, nan_unless_finite);
  }
  return {largest(peak), -largest(hn::Neg(least)), total(nan_unless_finite) == 0};
}

// Calls `visit(offset, lines)` for each row, with the lines through its first element.
template <class Visit>
HWY_INLINE HWY_FLATTEN void for_each_row(const cpu::TileShape& shape, const Visit& visit) {
  const int64_t depth = shape.extent[0], height = shape.extent[1], pitch = shape.pitch;
  for (int64_t box = 0, row = 0; box < shape.boxes; ++box) {
    for (int64_t i = 0; i < depth; ++i) {
      for (int64_t j = 0; j < height; ++j, ++row) {
        visit(row * pitch, std::array{(box * height + j) * pitch, (box * depth + i) * pitch, row});
      }
    }
  }
}

template <class T>
HWY_INLINE cpu::ByLine<T> moved(const cpu::ByLine<T>& arrays, const std::array<int64_t, 3>& lines) {
  const auto at = [&](int axis) { return arrays[axis] != nullptr ? arrays[axis] + lines[axis] : nullptr; };
  return {at(0), at(1), at(2)};
}

// Adds terms to the sums of the lines through one row.
template <class Floats>
class RowSums {
 public:
  HWY_INLINE RowSums(const cpu::ByLine<float>& sums, const std::array<int64_t, 3>& lines) : sums_(moved(sums, lines)) {}

  HWY_INLINE void add(Floats term, int64_t i) {
    if (sums_[0] != nullptr) store(hn::LoadU(kTag, sums_[0] + i) + term, sums_[0], i);
    if (sums_[1] != nullptr) store(hn::LoadU(kTag, sums_[1] + i) + term, sums_[1], i);
    along_row_ = along_row_ + term;
  }
  HWY_INLINE void finish() const {
    if (sums_[2] != nullptr) *sums_[2] += static_cast<float>(total(along_row_));
  }

 private:
  static constexpr hn::DFromV<Floats> kTag{};
  cpu::ByLine<float> sums_;
  Floats along_row_ = hn::Zero(kTag);
};

template <class T>
cpu::TileSums load_tile(const cpu::TileShape& shape, const cpu::TileSides<T>& sides, const cpu::TileFormat& format,
                        const cpu::TileArrays& arrays, const cpu::ByLine<float>& all_sizes,
                        const cpu::ByLine<float>& all_levels) {
  using Lanes = Vec<T>;
  using Floats = decltype(as_floats<T>(splat<T>(0)));
  constexpr double kOwnEpsilon = std::numeric_limits<T>::epsilon();
  const cpu::TileArrays out = arrays;
  const cpu::TileSides<T> in = sides;
  const int64_t pitch = shape.pitch;
  const Lanes scale = splat<T>(format.scale), per_binade = splat<T>(format.per_binade());
  const Lanes least = splat<T>(format.least_binade()), bound = splat<T>(cpu::kLargestTileError);
  // Adding a number whose last place is one step rounds to steps.
  const Lanes to_rounder = splat<T>(format.epsilon > kOwnEpsilon ? format.epsilon * 1.5 / kOwnEpsilon : 0);
  Lanes roundings = splat<T>(0), references = roundings, products = roundings, worst = roundings;
  for_each_row(shape, [&](int64_t offset, const std::array<int64_t, 3>& lines) HWY_ATTR {
    RowSums<Floats> sizes(all_sizes, lines), levels(all_levels, lines);
    for (int64_t i = 0; i < pitch; i += kLanes<T>) {
      const Lanes stored = load(in.truth, offset + i), truth = stored * scale;
      const Lanes binade = hn::Max(hn::And(truth, splat<T>(INFINITY)), least);
      const Lanes rounder = binade * to_rounder, rounding = binade * per_binade;
      const Lanes error = within((load(in.actual, offset + i) - stored) * scale, bound);
      const Lanes reference = in.reference != nullptr ? within((load(in.reference, offset + i) - stored) * scale, bound)
                                                      : ((truth + rounder) - rounder) - truth;
      const Floats narrow_truth = as_floats<T>(truth), own = as_floats<T>(hn::Max(hn::Abs(reference), rounding));
      store(narrow_truth, out.truth, offset + i);
      store(as_floats<T>(error), out.error, offset + i);
      store(as_floats<T>(reference), out.reference_error, offset + i);
      store(own, out.own, offset + i);
      sizes.add(narrow_truth * narrow_truth, i);
      levels.add(own * own, i);
      roundings = hn::MulAdd(rounding, rounding, roundings);
      references = hn::MulAdd(reference, reference, references);
      products = hn::MulAdd(reference, truth, products);
      worst = hn::Max(worst, hn::Abs(reference));
    }
    sizes.finish();
    levels.finish();
  });
  return {std::accumulate(all_sizes[2], all_sizes[2] + shape.rows(), 0.0), total(roundings), total(references),
          total(products), largest(worst)};
}

// The figures of the lines through one row.
class RowFigures {
 public:
  HWY_INLINE RowFigures(const cpu::ByLine<const float>& figures, const std::array<int64_t, 3>& lines, float otherwise)
      : figures_(moved(figures, lines)), of_row_(constant(figures_[2] != nullptr ? *figures_[2] : otherwise)) {}

  HWY_INLINE V product(int64_t i) const {
    const V some = figures_[0] != nullptr ? of_row_ * load(figures_[0], i) : of_row_;
    return figures_[1] != nullptr ? some * load(figures_[1], i) : some;
  }
  HWY_INLINE V least(int64_t i) const {
    const V some = figures_[0] != nullptr ? hn::Min(of_row_, load(figures_[0], i)) : of_row_;
    return figures_[1] != nullptr ? hn::Min(some, load(figures_[1], i)) : some;
  }

 private:
  cpu::ByLine<const float> figures_;
  V of_row_;
};

void sum_lines(const cpu::TileShape& shape, const float* values, const cpu::ByLine<float>& all_sums) {
  for_each_row(shape, [&](int64_t offset, const std::array<int64_t, 3>& lines) HWY_ATTR {
    RowSums<V> sums(all_sums, lines);
    for (int64_t i = 0; i < shape.pitch; i += kStep) sums.add(load(values, offset + i), i);
    sums.finish();
  });
}

void sum_squares(const cpu::TileShape& shape, const float* values, const cpu::ByLine<const float>& all_factors,
                 const cpu::ByLine<float>& all_sums) {
  const int64_t pitch = shape.pitch;
  const bool has_factors = all_factors != cpu::ByLine<const float>{};
  const V least = constant(has_factors ? kLeastScaledValue : 0);
  for_each_row(shape, [&](int64_t offset, const std::array<int64_t, 3>& lines) HWY_ATTR {
    const RowFigures factors(all_factors, lines, 1);
    RowSums<V> sums(all_sums, lines);
    for (int64_t i = 0; i < pitch; i += kStep) {
      const V term = hn::Max(load(values, offset + i) * factors.product(i), least);
      sums.add(term * term, i);
    }
    sums.finish();
  });
}

template <bool kHasBias>
cpu::ScoreSums score_rows(const cpu::TileShape& shape, const cpu::TileArrays& arrays, const cpu::TileVariance& expected,
                          const cpu::ScoreLines& out, const std::array<cpu::NextTile, 3>& next) {
  const cpu::TileArrays tile = arrays;
  const int64_t pitch = shape.pitch;
  const double allowance = expected.allowance;
  const V per_allowance = constant(1 / (allowance * allowance)), share = constant(expected.share);
  const V bound = constant(cpu::kLargestScore), most_bias = constant(kMostBiasOfElement * allowance);
  V worst = constant(0), variances = worst, full = worst, full_squares = worst, bias = worst;
  int64_t depth = 0, height = 0;
  for_each_row(shape, [&](int64_t offset, const std::array<int64_t, 3>& lines) HWY_ATTR {
    const RowFigures factors(expected.factors, lines, 0), caps(expected.caps, lines, 0);
    RowSums<V> squares(out.squares, lines), reference_biases(out.reference_bias, lines);
    uintptr_t ahead[3];
    for (int side = 0; side < 3; ++side) {
      ahead[side] = next[side].address + depth * next[side].strides[0] + height * next[side].strides[1];
    }
    if (++height == shape.extent[1]) height = 0, ++depth;
    for (int64_t i = 0; i < pitch; i += kStep) {
#pragma GCC unroll 3
      for (int side = 0; side < 3; ++side) {
        const int64_t size = next[side].strides[2];
        if (size > 0) __builtin_prefetch(reinterpret_cast<const void*>(ahead[side] + i * size), 0, 2);
        if (size > 4) __builtin_prefetch(reinterpret_cast<const void*>(ahead[side] + i * size + 64), 0, 2);
      }
      const V error = load(tile.error, offset + i), truth = load(tile.truth, offset + i),
              own = load(tile.own, offset + i);
      const V variance = hn::Max(hn::Max(own * own, truth * truth * share), hn::Min(factors.product(i), caps.least(i)));
      const V per_variance = per_allowance / variance;
      const V square = hn::Min(error * per_variance * error, bound * bound);
      store(square, tile.error, offset + i);
      squares.add(square, i);
      worst = hn::Max(worst, square);
      variances = variances + variance;
      if constexpr (kHasBias) {
        const V weight = truth * per_variance;
        const V full_bias = own * hn::Abs(weight);
        bias = bias + within(error * weight, full_bias * most_bias);
        reference_biases.add(load(tile.reference_error, offset + i) * weight, i);
        full = full + full_bias;
        full_squares = hn::MulAdd(full_bias, full_bias, full_squares);
      }
    }
    squares.finish();
    reference_biases.finish();
  });
  return {largest(worst), total(variances) * allowance * allowance, total(bias), total(full) * allowance,
          total(full_squares) * allowance * allowance};
}

cpu::ScoreSums score(const cpu::TileShape& shape, const cpu::TileArrays& tile, const cpu::TileVariance& expected,
                     const cpu::ScoreLines& out, const std::array<cpu::NextTile, 3>& next) {
  return (out.reference_bias[2] != nullptr ? score_rows<true> : score_rows<false>)(shape, tile, expected, out, next);
}

int64_t count_above(const float* values, int64_t size, float bound) {
  size_t count = 0;
  for (int64_t i = 0; i < size; i += kStep) count += hn::CountTrue(Tag<float>(), load(values, i) > constant(bound));
  return static_cast<int64_t>(count);
}

void sum_blocks(const float* values, const int64_t* offsets, int64_t rows, int64_t run, int64_t count, float* sums) {
  for (int64_t block = 0; block < count; ++block, values += run) {
    V sum = constant(0);
    for (int64_t i = 0; i < run; i += kStep) {
      for (int64_t row = 0; row < rows; ++row) sum = sum + load(values, offsets[row] + i);
    }
    sums[block] = static_cast<float>(total(sum));
  }
}

void sum_groups(const cpu::TileArrays& tile, int64_t groups, int size, cpu::GroupSums* sums) {
  const hn::CappedTag<float, 8> tag;
  constexpr int kGroupStep = hn::MaxLanes(tag);
  for (int64_t group = 0; group < groups; ++group) {
    auto errors = hn::Zero(tag), squares = errors, products = errors, lowest = errors, highest = errors;
    for (int64_t i = group * size; i < (group + 1) * size; i += kGroupStep) {
      const auto truth = hn::LoadU(tag, tile.truth + i), error = hn::LoadU(tag, tile.error + i);
      errors = hn::MulAdd(error, error, errors);
      squares = hn::MulAdd(truth, truth, squares);
      products = hn::MulAdd(error, truth, products);
      lowest = hn::Min(lowest, truth);
      highest = hn::Max(highest, truth);
    }
    sums[group] = {hn::GetLane(hn::SumOfLanes(tag, errors)), hn::GetLane(hn::SumOfLanes(tag, squares)),
                   hn::GetLane(hn::SumOfLanes(tag, products)), hn::GetLane(hn::MinOfLanes(tag, lowest)),
                   hn::GetLane(hn::MaxOfLanes(tag, highest))};
  }
}

void fill_groups(float* values, int64_t groups, int size, const float* of_groups) {
  for (int64_t group = 0; group < groups; ++group) {
    for (int64_t i = 0; i < size; i += kStep) store(constant(of_groups[group]), values, group * size + i);
  }
}

}  // namespace
}  // namespace tolera::HWY_NAMESPACE::rows

namespace tolera::HWY_NAMESPACE {

cpu::TileKernels list_tile_kernels() {
  using namespace rows;
  return {{range<float>, load_tile<float>},
          {range<double>, load_tile<double>},
          sum_lines,
          sum_squares,
          score,
          count_above,
          sum_blocks,
          sum_groups,
          fill_groups};
}

}  // namespace tolera::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const tolera::cpu::TileKernels& tolera::cpu::tile_kernels() {
  static const TileKernels kernels = TOLERA_FOR_TARGET(list_tile_kernels)();
  return kernels;
}
#endif
