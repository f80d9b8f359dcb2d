#include "compare/budget/tile_loader.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>

#include "compare/budget/fills.h"
#include "core/elements.h"
#include "core/layout.h"
#include "cpu/staging.h"
#include "cpu/strided_copy.h"

namespace tolera {
namespace {

// Tiles follow each other along the last axis that has several.
cpu::NextTile next_tile(const View& view, const Box& box, const TilePlan& plan) {
  int axis = view.shape.size() - 1;
  while (axis >= 0 && box.extent[axis] == view.shape[axis]) --axis;
  if (axis < 0 || view.strides[plan.order.back()] != 1) return {};
  const int size = size_of(view.dtype);
  cpu::NextTile next{reinterpret_cast<uintptr_t>(subview(view, box).data) +
                     box.extent[axis] * view.strides[axis] * size};
  for (int i = 1; i <= std::min(view.shape.size(), 3); ++i)
    next.strides[3 - i] = view.strides[plan.order.end()[-i]] * size;
  return next;
}

}  // namespace

TileLoader::TileLoader(const ErrorBudget& budget, const TilePlan& plan, bool equal_nan)
    : budget_(budget), plan_(plan), equal_nan_(equal_nan) {}

const TileViews& TileLoader::gather(const TileViews& views, const Box& box) {
  const Dims extent = permute(box.extent, plan_.order);
  cpu::TileShape& shape = tile_.shape = {};
  std::copy(extent.end() - plan_.line_axes, extent.end(), shape.extent.end() - plan_.line_axes);
  shape.boxes = element_count(front_dims(extent, extent.size() - plan_.line_axes));
  shape.pitch = ceil_div(shape.extent[2], cpu::kTileGranule) * cpu::kTileGranule;
  tile_.first_line_axis = 3 - std::max(plan_.line_axes, 1);
  tile_.next = {next_tile(views.actual, box, plan_), next_tile(views.truth, box, plan_),
                views.reference ? next_tile(*views.reference, box, plan_) : cpu::NextTile()};

  gathered_ = {gather(views.actual, box, actual_), gather(views.truth, box, truth_)};
  if (views.reference) gathered_.reference = gather(*views.reference, box, reference_);
  if (views.mask) gathered_.mask = gather(*views.mask, box, mask_);
  return gathered_;
}

View TileLoader::gather(const View& view, const Box& box, Buffers& buffers) const {
  Dims strides = box.extent;
  int64_t stride = 1;
  for (int i = strides.size() - 1; i >= 0; --i) {
    strides[plan_.order[i]] = stride;
    stride *= i == strides.size() - 1 ? tile_.shape.pitch : box.extent[plan_.order[i]];
  }
  const int size = size_of(view.dtype);
  std::byte* const memory = buffers.stored.reserve(tile_.shape.size() * size);
  if (tile_.shape.extent[2] < tile_.shape.pitch) std::memset(memory, 0, tile_.shape.size() * size);
  cpu::copy_strided(box.extent, size, subview(view, box).data, view.strides, memory, strides);
  return {memory, view.dtype, box.extent, strides};
}

template <class T>
T* TileLoader::widen(const View& gathered, Buffers& buffers) const {
  const cpu::TileShape& shape = tile_.shape;
  if (gathered.dtype == kDTypeOf<T>) return reinterpret_cast<T*>(buffers.stored.reserve(0));
  auto* const values = reinterpret_cast<T*>(buffers.wide.reserve(shape.size() * sizeof(T)));
  cpu::find_conversion(gathered.dtype, kDTypeOf<T>).run_map(&gathered.data, values, shape.size(), {});
  // This dtype has no zero to pad with.
  for (int64_t row = 0; gathered.dtype == DType::kF8E8M0 && row < shape.rows(); ++row) {
    std::fill(values + row * shape.pitch + shape.extent[2], values + (row + 1) * shape.pitch, T{});
  }
  return values;
}

Tile& TileLoader::load(tally::Scores& scores) {
  const auto& [actual, truth, reference, mask] = gathered_;
  const auto sides_as = [this]<class T>(T /*type*/) {
    return Sides<T>{widen<T>(gathered_.truth, truth_), widen<T>(gathered_.actual, actual_),
                    gathered_.reference ? widen<T>(*gathered_.reference, reference_) : nullptr};
  };
  const auto fits_floats = [](const View& side) { return holds_exactly(DType::kF32, side.dtype); };
  tile_.has_signs = !is_complex(actual.dtype) && !is_complex(truth.dtype);
  if (!tile_.has_signs) {
    load(widen_to_moduli(), cpu::tile_kernels().doubles, scores);
  } else if (fits_floats(actual) && fits_floats(truth) && fits_floats(reference.value_or(truth))) {
    load(sides_as(float{}), cpu::tile_kernels().floats, scores);
  } else {
    load(sides_as(double{}), cpu::tile_kernels().doubles, scores);
  }
  return tile_;
}

template <class T>
void TileLoader::load(const Sides<T>& sides, const cpu::TileLoads<T>& kernels, tally::Scores& scores) {
  const cpu::TileShape& shape = tile_.shape;
  cpu::TileRange range = kernels.range(sides, shape.size());

  nonfinite_mismatches_.clear();
  tile_.unrelated_rows.clear();
  tile_.kept = nullptr;
  tile_.counts = tile_.zeros();
  if (gathered_.mask || !range.is_finite) {
    const uint8_t one = 1;
    const Dims& extent = gathered_.truth.shape;
    const Dims zeros = Dims::filled(extent.size(), 0);
    float* const kept = widen<float>(
        gathered_.mask ? *gathered_.mask : gather({&one, DType::kBool, extent, zeros}, {zeros, extent}, mask_), mask_);
    tile_.kept = kept;
    leave_out(sides, kept, range.is_finite, scores);
    cpu::tile_kernels().sum_lines(shape, kept, arrays_of(tile_.counts));
    range = kernels.range(sides, shape.size());
  } else {
    for (int axis = 0; axis < 3; ++axis) std::ranges::fill(tile_.counts[axis], shape.extent[axis]);
  }

  tile_.beside_zeros.reset();
  if (range.peak == 0 && !budget_.traits().is_by_stored_values) {
    const auto peak_of = [&](T* side) { return kernels.range({side, side, nullptr}, shape.size()).peak; };
    const auto is_worst = [error = peak_of(sides.actual)](T value) { return std::fabs(value) == error; };
    const T* const worst = std::find_if(sides.actual, sides.actual + shape.size(), is_worst);
    tile_.beside_zeros = {std::fabs(*worst), worst - sides.actual};
    if (sides.reference != nullptr) range.peak = peak_of(sides.reference);
  }

  const auto floats_in = [&](Scratch& scratch) {
    return reinterpret_cast<float*>(scratch.reserve(shape.size() * sizeof(float)));
  };
  tile_.truth = reinterpret_cast<float*>(sides.truth);
  tile_.error = reinterpret_cast<float*>(sides.actual);
  tile_.reference_error =
      sides.reference != nullptr ? reinterpret_cast<float*>(sides.reference) : floats_in(reference_.wide);
  tile_.own = floats_in(own_);
  tile_.format = fit_to_floats(sides, range);
  tile_.sizes = tile_.levels = tile_.zeros();
  tile_.sums = kernels.load(shape, sides, tile_.format, tile_, arrays_of(tile_.sizes), arrays_of(tile_.levels));
  tile_.divide_by_counts(tile_.sizes);
  tile_.divide_by_counts(tile_.levels);
}

// The parts of a complex number share their noise, so its modulus stands for it, and that of its error for the error.
TileLoader::Sides<double> TileLoader::widen_to_moduli() {
  C128* const truth = widen<C128>(gathered_.truth, truth_);
  const auto moduli_of = [&](C128* side) {
    auto* const moduli = reinterpret_cast<double*>(side);
    for (int64_t i = 0; i < tile_.shape.size(); ++i) {
      const std::complex<double> own(side[i].real, side[i].imag), right(truth[i].real, truth[i].imag);
      const double size = std::abs(right), gap = own == right ? 0 : std::abs(own - right);
      const bool has_nan = std::isnan(own.real()) || std::isnan(own.imag());
      const auto opposes = [](double part, double of_truth) { return std::isinf(part) && !(part * of_truth > 0); };
      const double sign = opposes(own.real(), right.real()) || opposes(own.imag(), right.imag()) ? -1 : 1;
      moduli[i] = has_nan ? NAN : own == right || std::isfinite(size) ? size + sign * gap : 0;
    }
    return moduli;
  };
  double* const actual = moduli_of(widen<C128>(gathered_.actual, actual_));
  double* const reference = gathered_.reference ? moduli_of(widen<C128>(*gathered_.reference, reference_)) : nullptr;
  return {moduli_of(truth), actual, reference};
}

// Makes every value finite, and `kept` 1 where a position counts and else 0.
template <class T>
void TileLoader::leave_out(const Sides<T>& sides, float* kept, bool is_finite, tally::Scores& scores) {
  for (int64_t i = 0; i < tile_.shape.size(); ++i) {
    T& truth = sides.truth[i];
    bool counts = kept[i] != 0;
    if (counts && !is_finite) {
      const T reference = sides.reference != nullptr ? sides.reference[i] : truth;
      counts = std::isfinite(sides.actual[i]) && std::isfinite(truth);
      if (!counts) judge_nonfinite(sides.actual[i], truth, reference, i, scores);
      if (sides.reference != nullptr && std::isfinite(truth) && !std::isfinite(reference)) {
        sides.reference[i] = truth;
        ++scores.ignored_reference;
      }
    }
    kept[i] = counts ? 1 : 0;
    if (counts) continue;
    // A value that is left out has still set its group's scale.
    if (!budget_.traits().block_shares_a_scale || !std::isfinite(truth)) truth = 0;
    sides.actual[i] = truth;
    if (sides.reference != nullptr) sides.reference[i] = truth;
  }
}

void TileLoader::judge_nonfinite(double actual, double truth, double reference, int64_t offset, tally::Scores& scores) {
  if (actual == truth || (equal_nan_ && std::isnan(actual) && std::isnan(truth))) return;
  const FloatFormat format = float_format(budget_.traits().precision);
  const double half_step = std::ldexp(1.0, std::ilogb(format.largest) - format.mantissa_bits - 1);
  const bool is_overflow = std::isinf(actual) && std::isfinite(truth);
  if (is_overflow && actual == truth * INFINITY && std::fabs(truth) >= format.largest + half_step) {
    ++scores.overflows;
  } else if (is_overflow && actual == reference) {
    ++scores.overflows_of_reference;
  } else {
    nonfinite_mismatches_.push_back(offset);
  }
}

// Chooses the scale. Fills, which would excuse any error beside them, are brought down to the size of the data, and
// values whose squares would vanish are brought up. Either keeps its relative error.
template <class T>
cpu::TileFormat TileLoader::fit_to_floats(const Sides<T>& sides, const cpu::TileRange& range) {
  const ErrorBudget::Traits& traits = budget_.traits();
  const std::span<T> truth(sides.truth, tile_.shape.size());
  const double epsilon = epsilon_of(traits.precision);
  Fills fills{.data_peak = range.peak};
  if (!traits.is_by_stored_values && !tile_.beside_zeros) fills = find_fills<T>(truth, sides.reference, range);

  const double smallest_normal = std::ldexp(1.0, float_format(traits.precision).min_exponent);
  const int exponent = std::ilogb(cpu::kTilePeak) - std::ilogb(std::max(fills.data_peak, smallest_normal));
  const double scale = tile_.scale = std::ldexp(1.0, std::min(exponent, std::numeric_limits<double>::max_exponent - 1));
  tile_.peak = fills.data_peak * scale;
  const double floor = traits.is_by_stored_values ? 0 : cpu::kLeastTileNoise / epsilon;
  const bool has_tiny_values = range.least * scale < floor;
  if (!has_tiny_values && fills.least == INFINITY && scale <= std::numeric_limits<T>::max()) {
    return {epsilon, smallest_normal * scale, scale};
  }

  const double size_of_fill = std::max(fills.data_rms, smallest_normal) * scale;
  for (size_t i = 0; i < truth.size(); ++i) {
    const double size = std::fabs(truth[i]);
    double factor = scale;
    if (size >= fills.least) factor = std::ldexp(1.0, std::ilogb(size_of_fill) - std::ilogb(size));
    const bool is_tiny = size > 0 && size * scale < floor;
    const int lift = is_tiny ? std::ilogb(floor) - std::ilogb(size) : 0;
    const double scaled = is_tiny ? std::ldexp(double{truth[i]}, lift) : truth[i] * factor;
    for (T* const side : {sides.actual, sides.reference}) {
      if (side == nullptr) continue;
      const double stored_error = double{side[i]} - truth[i];
      double error = std::min(std::fabs(stored_error) * factor, cpu::kLargestTileError);
      if (is_tiny && size >= smallest_normal)
        error = std::max(error, std::min(std::ldexp(std::fabs(stored_error), lift), 2 * floor));
      side[i] = static_cast<T>(scaled + std::copysign(error, stored_error));
    }
    truth[i] = static_cast<T>(scaled);
  }
  return {epsilon, smallest_normal * scale, 1};
}

}  // namespace tolera
