#include "compare/budget/tile_loader.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <complex>
#include <numeric>

#include "compare/budget/fills.h"
#include "core/elements.h"
#include "core/layout.h"

namespace tolera {

TileLoader::TileLoader(const ErrorBudget& budget, const TilePlan& plan, bool equal_nan)
    : budget_(budget), plan_(plan), equal_nan_(equal_nan) {}

const TileViews& TileLoader::gather(const TileViews& views, const Box& box, const Dims& next) {
  const Dims extent = permute(box.extent, plan_.order);
  cpu::TileShape& shape = tile_.shape = {};
  std::copy(extent.end() - plan_.line_axes, extent.end(), shape.extent.end() - plan_.line_axes);
  shape.boxes = element_count(front_dims(extent, extent.size() - plan_.line_axes));
  shape.pitch = ceil_div(shape.extent[2], cpu::kTileGranule) * cpu::kTileGranule;
  tile_.first_line_axis = 3 - std::max(plan_.line_axes, 1);
  const auto gather = [&](const View& view, cpu::TileSide& side, cpu::NextTile& of_next) {
    of_next = cpu::next_tile(view, next, box.extent, plan_.order);
    return side.gather(subview(view, box), shape, plan_.order);
  };
  gathered_ = {gather(views.actual, actual_, tile_.next_actual), gather(views.truth, truth_, tile_.next_truth)};
  if (views.reference) gathered_.reference = gather(*views.reference, reference_, tile_.next_reference);
  if (views.mask) gathered_.mask = mask_.gather(subview(*views.mask, box), shape, plan_.order);
  return gathered_;
}

template <class T>
TileLoader::Sides<T> TileLoader::widened() {
  return {truth_.as<T>(), actual_.as<T>(), gathered_.reference ? reference_.as<T>() : nullptr};
}

// The kernels read the usual dtypes where they lie.
template <class T>
cpu::TileSides<T> TileLoader::readable() {
  const auto both_are = [&](DType dtype) {
    return actual_.is_array_of(dtype) && (!gathered_.reference || reference_.is_array_of(dtype));
  };
  if (std::ranges::none_of(std::array{DType::kBF16, DType::kF16, DType::kF32, kDTypeOf<T>}, both_are)) widened<T>();
  return {truth_.is_array_of(kDTypeOf<T>) ? static_cast<const T*>(truth_.view().data) : truth_.as<T>(),
          actual_.view().data, gathered_.reference ? reference_.view().data : nullptr, actual_.view().dtype};
}

// It is finite only if all sides are.
cpu::TileRange TileLoader::range_of_truth(DType wide) {
  cpu::TileRange range = truth_.range(wide);
  range.is_finite &= actual_.range(wide).is_finite && (!gathered_.reference || reference_.range(wide).is_finite);
  return range;
}

Tile& TileLoader::load(tally::Scores& scores) {
  const auto fits_floats = [](const cpu::TileSide& side) { return holds_exactly(DType::kF32, side.view().dtype); };
  tile_.has_signs = !is_complex(gathered_.actual.dtype) && !is_complex(gathered_.truth.dtype);
  if (!tile_.has_signs) widen_to_moduli();
  const bool runs_fit = fits_floats(actual_) && (!gathered_.reference || fits_floats(reference_));
  if (runs_fit && fits_floats(truth_)) {
    load(cpu::tile_kernels().floats, scores);
  } else {
    load(cpu::tile_kernels().doubles, scores);
  }
  return tile_;
}

template <class T>
void TileLoader::load(const cpu::TileLoads<T>& kernels, tally::Scores& scores) {
  const cpu::TileShape& shape = tile_.shape;
  cpu::TileRange range = range_of_truth(kDTypeOf<T>);

  nonfinite_mismatches_.clear();
  tile_.unrelated_rows.clear();
  tile_.wrong_elements.clear();
  tile_.kept = nullptr;
  for (Lines* const lines : {&tile_.counts, &tile_.sizes, &tile_.levels}) tile_.clear(*lines);
  if (gathered_.mask || !range.is_finite) {
    leave_out(widened<T>(), range.is_finite, scores);
    range = range_of_truth(kDTypeOf<T>);
  } else {
    for (int axis = 0; axis < 3; ++axis) std::ranges::fill(tile_.counts[axis], shape.extent[axis]);
  }

  tile_.beside_zeros.reset();
  if (range.peak == 0 && !budget_.traits().is_by_stored_values) {
    const Sides<T> sides = widened<T>();
    const auto is_worst = [error = actual_.range(kDTypeOf<T>).peak](T value) { return std::fabs(value) == error; };
    const T* const worst = std::find_if(sides.actual, sides.actual + shape.size(), is_worst);
    tile_.beside_zeros = {std::fabs(*worst), worst - sides.actual};
    if (sides.reference != nullptr) range.peak = reference_.range(kDTypeOf<T>).peak;
  }

  tile_.format = fit_to_floats<T>(range);
  const cpu::TileSides<T> sides = readable<T>();
  tile_.truth = truth_.floats(shape.size());
  tile_.error = actual_.floats(shape.size());
  if (budget_.traits().block_shares_a_scale) {
    tile_.squares = tile_.error;
    load_groups(kernels, sides);
  } else {
    // The error of rounding the truth is kept only for its bias.
    const bool keeps_reference = gathered_.reference || is_low_precision(budget_.traits().precision);
    tile_.reference_error = keeps_reference ? reference_.floats(shape.size()) : nullptr;
    tile_.squares = tile_.own = cpu::floats_in(own_, shape.size());
    tile_.sums = kernels.load(shape, sides, tile_.format, tile_, arrays_of(tile_.sizes), arrays_of(tile_.levels));
  }
  tile_.divide_by_counts(tile_.sizes);
  tile_.divide_by_counts(tile_.levels);
}

template <class T>
void TileLoader::load_groups(const cpu::TileLoads<T>& kernels, const cpu::TileSides<T>& sides) {
  const int64_t size = budget_.traits().block[2], count = tile_.shape.size() / size, room = count + cpu::kTileBatch;
  float* const at = cpu::floats_in(own_, 6 * room);
  tile_.groups = {count, size, at, at + room, at + 2 * room, at + 3 * room, at + 4 * room, at + 5 * room};
  kernels.load_groups(sides, tile_.format, tile_, tile_.groups);
  const int64_t per_row = tile_.shape.pitch / size;
  for (const float* truth = tile_.groups.truth; float& sum : tile_.sizes[2]) {
    sum = std::reduce(truth, truth + per_row);
    truth += per_row;
  }
  tile_.sums = {.truth = std::reduce(tile_.sizes[2].begin(), tile_.sizes[2].end(), 0.0)};
}

// The parts of a complex number share their noise, so its modulus stands for it, and that of its error for the error.
void TileLoader::widen_to_moduli() {
  C128* const truth = truth_.as<C128>();
  const auto take_moduli = [&](cpu::TileSide& values) {
    C128* const side = values.as<C128>();
    auto* const moduli = reinterpret_cast<double*>(side);
    for (int64_t i = 0; i < tile_.shape.size(); ++i) {
      const std::complex<double> own(side[i].real, side[i].imag), right(truth[i].real, truth[i].imag);
      const double size = std::abs(right), gap = own == right ? 0 : std::abs(own - right);
      const bool has_nan = std::isnan(own.real()) || std::isnan(own.imag());
      const auto opposes = [](double part, double of_truth) { return std::isinf(part) && !(part * of_truth > 0); };
      const double sign = opposes(own.real(), right.real()) || opposes(own.imag(), right.imag()) ? -1 : 1;
      moduli[i] = has_nan ? NAN : own == right || std::isfinite(size) ? size + sign * gap : 0;
    }
    values.now_holds(DType::kF64);
  };
  take_moduli(actual_);
  if (gathered_.reference) take_moduli(reference_);
  take_moduli(truth_);
}

// Makes every value finite, and `kept` 1 where a position counts and else 0.
template <class T>
void TileLoader::leave_out(const Sides<T>& sides, bool is_finite, tally::Scores& scores) {
  const uint8_t one = 1;
  const Dims& extent = gathered_.truth.shape;
  if (!gathered_.mask)
    mask_.gather({&one, DType::kBool, extent, Dims::filled(extent.size(), 0)}, tile_.shape, plan_.order);
  float* const kept = mask_.as<float>();
  for (int64_t i = 0; i < tile_.shape.size(); ++i) {
    T& truth = sides.truth[i];
    bool counts = kept[i] != 0;
    if (counts && !is_finite) {
      const T actual = sides.actual[i];
      counts = std::isfinite(actual) && std::isfinite(truth);
      const bool agrees = actual == truth || (equal_nan_ && std::isnan(actual) && std::isnan(truth));
      if (!counts && !agrees) nonfinite_mismatches_.push_back(i);
      if (sides.reference != nullptr && std::isfinite(truth) && !std::isfinite(sides.reference[i])) {
        sides.reference[i] = truth;
        ++scores.ignored_reference;
      }
    }
    kept[i] = counts ? 1 : 0;
    if (counts) continue;
    // A value that is left out has still set its group's scale.
    if (!budget_.traits().has_scales() || !std::isfinite(truth)) truth = 0;
    sides.actual[i] = truth;
    if (sides.reference != nullptr) sides.reference[i] = truth;
  }
  tile_.kept = kept;
  cpu::tile_kernels().sum_lines(tile_.shape, kept, arrays_of(tile_.counts));
}

// Chooses the scale. Fills, which would excuse any error beside them, are brought down to the size of the data, and
// values whose squares would vanish are brought up. Either keeps its relative error.
template <class T>
cpu::TileFormat TileLoader::fit_to_floats(const cpu::TileRange& range) {
  const ErrorBudget::Traits& traits = budget_.traits();
  const double epsilon = epsilon_of(traits.precision);
  Fills fills{.data_peak = range.peak};
  if (!traits.is_by_stored_values && !tile_.beside_zeros) {
    fills = find_fills<T>(
        std::span(readable<T>().truth, tile_.shape.size()), [this] { return widened<T>().reference; }, range);
  }

  const double smallest_normal = std::ldexp(1.0, float_format(traits.precision).min_exponent);
  const int exponent = std::ilogb(cpu::kTilePeak) - std::ilogb(std::max(fills.data_peak, smallest_normal));
  const double scale = tile_.scale = std::ldexp(1.0, std::min(exponent, std::numeric_limits<double>::max_exponent - 1));
  tile_.peak = fills.data_peak * scale;
  const double floor = traits.is_by_stored_values ? 0 : cpu::kLeastTileNoise / epsilon;
  const bool has_tiny_values = range.least * scale < floor;
  const bool fits_kernels = actual_.view().dtype == DType::kF64 || (scale >= FLT_MIN && scale <= FLT_MAX);
  if (!has_tiny_values && fills.least == INFINITY && fits_kernels) {
    return {epsilon, smallest_normal * scale, scale};
  }

  const Sides<T> sides = widened<T>();
  const std::span<T> truth(sides.truth, tile_.shape.size());
  const double size_of_fill = std::max(fills.data_rms, smallest_normal) * scale;
  // In f64, what is brought up reaches the noise of the large values. Beside those, an error must stay as small as it
  // is.
  const bool reaches_noise = has_tiny_values && floor > epsilon * cpu::kTilePeak && tile_.first_line_axis < 2;
  const auto is_large = [least = floor / scale](T value) { return std::fabs(value) >= least; };
  const Lines large = reaches_noise ? tile_.count_where(sides.truth, is_large) : Lines();
  const auto is_beside_large = [&](int64_t offset) {
    for (int axis = tile_.first_line_axis; reaches_noise && axis < 3; ++axis) {
      if (large[axis][tile_.line_through(axis, offset)] == 0) return false;
    }
    return reaches_noise;
  };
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
      if (is_tiny && size >= smallest_normal && !is_beside_large(i))
        error = std::max(error, std::min(std::ldexp(std::fabs(stored_error), lift), 2 * std::fabs(scaled)));
      side[i] = static_cast<T>(scaled + std::copysign(error, stored_error));
    }
    truth[i] = static_cast<T>(scaled);
  }
  return {epsilon, smallest_normal * scale, 1};
}

}  // namespace tolera
