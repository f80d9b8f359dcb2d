#include "cpu/comparison/tile_kernels.h"

#include <cmath>
#include <limits>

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

constexpr double kNoiseOfOneStep = 0.28867513459481287;  // 1 / sqrt(12), as of any even spread
// These keep squares, and sums of them, within f32.
constexpr double kLargestScore = 0x1p50;
constexpr double kLeastScaledValue = 0x1p-30;

HWY_INLINE V constant(double value) { return splat<float>(value); }

template <class Lanes>
HWY_INLINE Lanes within(Lanes value, Lanes bound) {
  return hn::Min(hn::Max(value, hn::Neg(bound)), bound);
}

template <class T>
HWY_INLINE void store_floats(Vec<T> value, float* array, int64_t index) {
  const hn::Rebind<float, Tag<T>> tag;
  if constexpr (std::is_same_v<T, float>) {
    hn::StoreU(value, tag, array + index);
  } else {
    hn::StoreU(hn::DemoteTo(tag, value), tag, array + index);
  }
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

template <class T>
cpu::TileSums load_tile(const cpu::TileSides<T>& sides, int64_t size, const cpu::TileFormat& format,
                        const cpu::TileArrays& arrays) {
  using Lanes = Vec<T>;
  constexpr double kOwnEpsilon = std::numeric_limits<T>::epsilon();
  const cpu::TileArrays out = arrays;
  const cpu::TileSides<T> in = sides;
  const Lanes scale = splat<T>(format.scale), epsilon = splat<T>(format.epsilon);
  const Lanes smallest = splat<T>(std::max(format.smallest_normal, cpu::kLeastTileNoise / format.epsilon));
  const Lanes bound = splat<T>(cpu::kLargestTileError);
  // Adding a number whose last place is one step rounds to steps.
  const Lanes steps_of_rounder = splat<T>(format.epsilon > kOwnEpsilon ? 1.5 / kOwnEpsilon : 0);
  Lanes truths = splat<T>(0), roundings = truths, references = truths, products = truths, worst = truths;
  for (int64_t i = 0; i < size; i += kLanes<T>) {
    const Lanes stored = load(in.truth, i);
    const Lanes truth = stored * scale;
    const Lanes step = hn::Max(hn::And(truth, splat<T>(INFINITY)), smallest) * epsilon;
    const Lanes rounder = step * steps_of_rounder;
    const Lanes reference = in.reference != nullptr ? within((load(in.reference, i) - stored) * scale, bound)
                                                    : ((truth + rounder) - rounder) - truth;
    const Lanes rounding = step * splat<T>(kNoiseOfOneStep);
    store_floats<T>(truth, out.truth, i);
    store_floats<T>(within((load(in.actual, i) - stored) * scale, bound), out.error, i);
    store_floats<T>(reference, out.reference_error, i);
    store_floats<T>(rounding, out.rounding, i);
    store_floats<T>(hn::Max(hn::Abs(reference), rounding), out.own, i);
    truths = hn::MulAdd(truth, truth, truths);
    roundings = hn::MulAdd(rounding, rounding, roundings);
    references = hn::MulAdd(reference, reference, references);
    products = hn::MulAdd(reference, truth, products);
    worst = hn::Max(worst, hn::Abs(reference));
  }
  return {total(truths), total(roundings), total(references), total(products), largest(worst)};
}

// Calls `visit(offset, lines)` for each row, with the lines through its first element.
template <class Visit>
HWY_INLINE void for_each_row(const cpu::TileShape& shape, const Visit& visit) {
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

HWY_INLINE V product_at(const cpu::ByLine<const float>& factors, V of_row, int64_t i) {
  if (factors[0] != nullptr) of_row = of_row * load(factors[0], i);
  return factors[1] != nullptr ? of_row * load(factors[1], i) : of_row;
}

enum class Term { kValue, kSquare, kScaledSquare };

template <Term kTerm>
void sum_terms(const cpu::TileShape& shape, const float* values, const cpu::ByLine<const float>& all_factors,
               const cpu::ByLine<float>& all_sums) {
  const int64_t pitch = shape.pitch;
  for_each_row(shape, [&](int64_t offset, const std::array<int64_t, 3>& lines) HWY_ATTR {
    const cpu::ByLine<const float> factors = moved(all_factors, lines);
    const cpu::ByLine<float> sums = moved(all_sums, lines);
    const V of_row = constant(factors[2] != nullptr ? *factors[2] : 1);
    const float* const row = values + offset;
    V along_row = constant(0);
    for (int64_t i = 0; i < pitch; i += kStep) {
      V term = load(row, i);
      if constexpr (kTerm == Term::kScaledSquare) {
        term = hn::Max(term * product_at(factors, of_row, i), constant(kLeastScaledValue));
      }
      if constexpr (kTerm != Term::kValue) term = term * term;
      if (sums[0] != nullptr) add_to(term, sums[0], i);
      if (sums[1] != nullptr) add_to(term, sums[1], i);
      along_row = along_row + term;
    }
    if (sums[2] != nullptr) *sums[2] += static_cast<float>(total(along_row));
  });
}

template <Term kTerm>
void sum_plain_terms(const cpu::TileShape& shape, const float* values, const cpu::ByLine<float>& sums) {
  sum_terms<kTerm>(shape, values, {}, sums);
}

void fill_variance(const cpu::TileShape& shape, const cpu::ByLine<const float>& all_factors,
                   const cpu::ByLine<const float>& all_caps, double share, const cpu::TileArrays& tile) {
  const int64_t pitch = shape.pitch;
  for_each_row(shape, [&](int64_t offset, const std::array<int64_t, 3>& lines) HWY_ATTR {
    const cpu::ByLine<const float> factors = moved(all_factors, lines);
    const cpu::ByLine<const float> caps = moved(all_caps, lines);
    const V factor_of_row = constant(*factors[2]), cap_of_row = constant(*caps[2]);
    const V of_truth = constant(share);
    const float* const truth = tile.truth + offset;
    const float* const own = tile.own + offset;
    float* const variance = tile.variance + offset;
    for (int64_t i = 0; i < pitch; i += kStep) {
      V shared = hn::Min(product_at(factors, factor_of_row, i), cap_of_row);
      if (caps[0] != nullptr) shared = hn::Min(shared, load(caps[0], i));
      if (caps[1] != nullptr) shared = hn::Min(shared, load(caps[1], i));
      shared = hn::Max(shared, load(truth, i) * load(truth, i) * of_truth);
      store_floats<float>(hn::Max(load(own, i) * load(own, i), shared), variance, i);
    }
  });
}

cpu::ScoreSums score(const cpu::TileArrays& arrays, int64_t size, double allowance, const cpu::ScoreArrays& results) {
  const cpu::TileArrays tile = arrays;
  const cpu::ScoreArrays out = results;
  const V per_allowance = constant(1 / (allowance * allowance)), bound = constant(kLargestScore);
  V worst = constant(0), variances = worst, full = worst, full_squares = worst, bias_squares = worst;
  for (int64_t i = 0; i < size; i += kStep) {
    const V error = load(tile.error, i), variance = load(tile.variance, i);
    const V per_variance = per_allowance / variance;
    const V square = hn::Min(error * per_variance * error, bound * bound);
    store_floats<float>(square, out.squares, i);
    worst = hn::Max(worst, square);
    variances = variances + variance;
    if (out.bias == nullptr) continue;
    const V weight = load(tile.truth, i) * per_variance;
    const V bias = within(error * weight, bound);
    const V full_bias = load(tile.own, i) * hn::Abs(weight);
    store_floats<float>(bias, out.bias, i);
    store_floats<float>(load(tile.reference_error, i) * weight, out.reference_bias, i);
    full = full + full_bias;
    full_squares = hn::MulAdd(full_bias, full_bias, full_squares);
    bias_squares = hn::MulAdd(bias, bias, bias_squares);
  }
  const double squared = allowance * allowance;
  return {largest(worst), total(variances) * squared, total(full) * allowance, total(full_squares) * squared,
          total(bias_squares)};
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

void fill_groups(const cpu::TileArrays& tile, int64_t groups, int size, const float* variances) {
  for (int64_t group = 0; group < groups; ++group) {
    const V variance = constant(variances[group]), own = constant(std::sqrt(variances[group]));
    for (int64_t i = group * size; i < (group + 1) * size; i += kStep) {
      store_floats<float>(variance, tile.variance, i);
      store_floats<float>(own, tile.own, i);
    }
  }
}

}  // namespace
}  // namespace tolera::HWY_NAMESPACE::rows

namespace tolera::HWY_NAMESPACE {

cpu::TileKernels list_tile_kernels() {
  using namespace rows;
  return {{range<float>, load_tile<float>},
          {range<double>, load_tile<double>},
          sum_plain_terms<Term::kValue>,
          sum_plain_terms<Term::kSquare>,
          sum_terms<Term::kScaledSquare>,
          fill_variance,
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
