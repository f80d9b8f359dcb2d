#include "cpu/comparison/pair_block.h"

#include <algorithm>

#include "core/layout.h"
#include "core/number.h"
#include "ops/closeness.h"
#include "ops/exact_measures.h"

namespace tolera::cpu {
namespace {

int64_t padded(int64_t count) { return ceil_div(count, kMaxGranule) * kMaxGranule; }

}  // namespace

void BlockSide::reset(const void* stored, int64_t count) {
  stored_ = stored;
  count_ = count;
  doubles_ = nullptr;
  exact_values_.clear();
}

Number BlockSide::at(int64_t index) const {
  return load_number(dtype_, static_cast<const std::byte*>(stored_) + index * size_of(dtype_));
}

ops::Exact BlockSide::exact_at(int64_t index) const {
  return visit_dtype(dtype_, [&]<class T>(T) { return ops::exact(load_element<T>(stored_, index)); });
}

const double* BlockSide::doubles() {
  if (doubles_ != nullptr) return doubles_;
  if (dtype_ == DType::kF64 && padded(count_) == count_ && reinterpret_cast<uintptr_t>(stored_) % sizeof(double) == 0) {
    return doubles_ = static_cast<const double*>(stored_);
  }
  auto* const buffer = reinterpret_cast<double*>(double_buffer_.reserve(padded(count_) * sizeof(double)));
  find_conversion(dtype_, DType::kF64).run_map(&stored_, buffer, count_, {});
  std::fill(buffer + count_, buffer + padded(count_), 0.0);
  return doubles_ = buffer;
}

std::span<const ops::Exact> BlockSide::exact_values() {
  if (exact_values_.empty()) {
    exact_values_.resize(count_);
    visit_dtype(dtype_, [&]<class T>(T) {
      for (int64_t i = 0; i < count_; ++i) exact_values_[i] = ops::exact(load_element<T>(stored_, i));
    });
  }
  return exact_values_;
}

const void* BlockSide::as(DType dtype) {
  if (dtype == DType::kF64) return doubles();
  if (dtype == dtype_) return stored_;
  void* const buffer = cast_buffer_.reserve(count_ * size_of(dtype));
  find_conversion(dtype_, dtype).run_map(&stored_, buffer, count_, {});
  return buffer;
}

bool BlockSide::fits_doubles() {
  if (dtype_ != DType::kI64 && dtype_ != DType::kU64) return !is_complex(dtype_);
  const uint64_t bias = dtype_ == DType::kI64 ? uint64_t{1} << 51 : 0;
  uint64_t all_bits = 0;
  for (int64_t i = 0; i < count_; ++i) all_bits |= load_element<uint64_t>(stored_, i) + bias;
  return all_bits >> 52 == 0;
}

PairBlock::PairBlock(DType actual, DType expected, const Criterion& criterion)
    : actual_(actual),
      expected_(expected),
      criterion_(criterion),
      is_close_(&find_kernel(ops::kIsClose, ops::holding_exactly(actual, expected))) {}

void PairBlock::reset(const void* actual, const void* expected, int64_t count) {
  actual_.reset(actual, count);
  expected_.reset(expected, count);
  count_ = count;
}

int64_t PairBlock::padded_size() const { return padded(count_); }

std::array<const void*, 2> PairBlock::is_close_inputs() {
  return {actual_.as(is_close_->inputs[0]), expected_.as(is_close_->inputs[1])};
}

ops::Attributes PairBlock::is_close_attributes() const {
  return {criterion_.rtol, criterion_.atol, criterion_.equal_nan ? 1.0 : 0.0};
}

int64_t PairBlock::count_close() {
  if (criterion_.kind == Criterion::Kind::kTolerance && is_close_->count != nullptr && count_ == padded_size()) {
    return is_close_->count(is_close_inputs().data(), count_, is_close_attributes());
  }
  return pair_kernels().count_ones(mark_close(), count_);
}

uint8_t* PairBlock::mark_close() {
  auto* const close = reinterpret_cast<uint8_t*>(marks_.reserve(padded_size()));
  if (criterion_.kind == Criterion::Kind::kTolerance) {
    is_close_->run_map(is_close_inputs().data(), close, count_, is_close_attributes());
  } else {
    mark_by_steps(close);
  }
  return close;
}

// A value is the rounding of another just when the two are no step apart on its own grid.
void PairBlock::mark_by_steps(uint8_t* close) {
  const bool by_ulp = criterion_.kind == Criterion::Kind::kUlp;
  const Grid grid = coarser_float(actual_.dtype(), by_ulp ? expected_.dtype() : actual_.dtype());
  const uint64_t steps = by_ulp ? criterion_.max_ulp : 0;
  // The vector loop caps values at 2^960, which only a limit of many hundreds of binades can tell from the truth.
  if (fits_doubles() && (!grid || steps >> float_format(*grid).mantissa_bits < 512 || grid == DType::kF64)) {
    pair_kernels().mark_within_steps(actual_.doubles(), expected_.doubles(), padded_size(), grid, steps,
                                     criterion_.equal_nan, close);
    if (!by_ulp && grid) mark_right_overflows(*grid, close);
    return;
  }
  const auto actual = actual_.exact_values();
  const auto expected = expected_.exact_values();
  for (int64_t i = 0; i < count_; ++i) {
    const ops::Exact& a = actual[i];
    const ops::Exact& e = expected[i];
    // Rounding to a real dtype must not lose an imaginary part.
    const bool loses_imag = !by_ulp && !is_complex(actual_.dtype()) && e.imag != 0;
    close[i] = (a.is_finite() && e.is_finite() && !loses_imag && exact_steps(a, e, grid) <= steps) ||
               same_or_right_overflow(a, e);
  }
}

void PairBlock::mark_right_overflows(DType grid, uint8_t* close) {
  const double* const actual = actual_.doubles();
  const double* const expected = expected_.doubles();
  for (int64_t i = 0; i < count_; ++i) {
    if (close[i] == 0 && ops::overflows_to(actual[i], {expected[i]}, grid)) close[i] = 1;
  }
}

bool PairBlock::same_or_right_overflow(const ops::Exact& a, const ops::Exact& e) const {
  if (ops::is_close(a, e, 0, 0, criterion_.equal_nan)) return true;
  const DType own = actual_.dtype();
  return criterion_.kind == Criterion::Kind::kRounded &&
         ops::is_right_overflow(a, e, coarser_float(own, own), !is_complex(own));
}

int64_t PairBlock::count_nonfinite_mismatches() {
  const uint8_t* const close = mark_close();
  const double* const actual = actual_.doubles();
  const double* const expected = expected_.doubles();
  int64_t count = 0;
  for (int64_t i = 0; i < count_; ++i) {
    if (close[i] == 0 && !(std::isfinite(actual[i]) && std::isfinite(expected[i]))) ++count;
  }
  return count;
}

PairBlock::InDoubleLanes PairBlock::in_double_lanes() {
  const DoubleLoops* const direct = pair_kernels().double_loops(actual_.dtype());
  if (direct != nullptr && actual_.dtype() == expected_.dtype() && count_ == padded_size()) {
    return {*direct, actual_.stored(), expected_.stored()};
  }
  return {*pair_kernels().double_loops(DType::kF64), actual_.doubles(), expected_.doubles()};
}

PairBlock::Gaps PairBlock::gaps(const uint8_t* close) {
  auto* const out = reinterpret_cast<double*>(gaps_.reserve(padded_size() * sizeof(double)));
  if (fits_doubles()) {
    const InDoubleLanes lanes = in_double_lanes();
    return {out, lanes.loops.gaps(lanes.actual, lanes.expected, close, padded_size(), out)};
  }
  const auto actual = actual_.exact_values();
  const auto expected = expected_.exact_values();
  for (int64_t i = 0; i < count_; ++i) {
    const bool finite = actual[i].is_finite() && expected[i].is_finite();
    out[i] = finite ? static_cast<double>(exact_gap(actual[i], expected[i])) : close[i] != 0 ? -0.0 : INFINITY;
  }
  return {out, pair_kernels().largest_of(out, count_)};
}

constexpr int64_t kShortestTileInPlace = 2048;

void for_each_tile(const View& actual, const View& expected, int64_t tile_elements, const TileVisitor& visit) {
  const Dims strides[] = {actual.strides, expected.strides};
  const auto is_in_place = [&](const Dims& tile) { return is_dense(tile, strides[0]) && is_dense(tile, strides[1]); };
  const Dims chosen = choose_tile(actual.shape, strides, tile_elements);
  // A long part that can be read where it lies beats a larger one that must be copied.
  Dims part = chosen;
  for (int axis = 0; axis < part.size() && !is_in_place(part); ++axis) part[axis] = 1;
  const Tiling tiling(actual.shape, element_count(part) >= kShortestTileInPlace ? part : chosen);
  InputStage actual_stage(actual, actual.dtype, actual.dtype);
  InputStage expected_stage(expected, expected.dtype, expected.dtype);
  for (int64_t number = 0; number < tiling.count(); ++number) {
    const Box tile = tiling.at(number);
    visit(tile, actual_stage.fetch(tile), expected_stage.fetch(tile));
  }
}

}  // namespace tolera::cpu
