#include "compare/verdict/noise_model.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "compare/verdict/criteria.h"
#include "core/dtypes.h"
#include "core/layout.h"

namespace tolera {
namespace {

// Taken for data, the fill of a mask would excuse any error in its row.
constexpr double kFillSpread = 0.99;  // a score may have been added to the fill
constexpr double kLeastFillToData = 64;
constexpr double kMostAddedMasks = 16;

// A row this much smaller than is typical has cancelled, which shows that terms are larger than results around it.
constexpr double kCancelledShare = 0x1p-16;
constexpr int64_t kCancellingRows = 8;
constexpr double kTermsToLoudestRow = 2;
// Or else a padding row beside a massive activation would blind its neighbours.
constexpr double kMostTermsToMedian = 16;

// The allowance for the order of a sum lifts a baseline's noise to at most this many roundings. A noisier one, such as
// a run in tf32, is noisy for another reason, and must not be multiplied.
constexpr double kMostOrderNoise = 2048;

constexpr int64_t kChunkElements = 65536;
constexpr int64_t kMostChunks = 64;
constexpr int64_t kMostColumnsOfAllChunks = 1 << 20;
constexpr int64_t kMostKeptSummaries = 1 << 17;  // 11 MiB
constexpr size_t kMedianSamples = 65536;

// Note [Noise in f32]. Lanes of f32 take half the time, and their own rounding is 8,192 times smaller than that of f16.
// But their squares have little range. So a tensor is first tried in f32 if its precision is no finer than f16, and is
// done again in f64 if a truth other than 0 lies outside these limits, or a sum overflows.
constexpr double kLeastTruthInFloats = 0x1p-40;
constexpr double kMostTruthInFloats = 0x1p40;
// The noise of a zero must have a square too. It is given that of this value, which the noise of rows must drown.
constexpr double kZeroInFloats = 0x1p-50;

bool may_fit_floats(const RowSources& sources, DType precision, double largest_truth) {
  const auto is_held = [](const TensorReader* side) {
    return side == nullptr || holds_exactly(DType::kF32, side->layout().dtype);
  };
  const bool keeps_mask = is_held(sources.mask) || is_integral(sources.mask->layout().dtype);
  return epsilon_of(precision) >= epsilon_of(DType::kF16) && sources.parts() == 1 && is_held(&sources.actual) &&
         is_held(sources.baseline) && keeps_mask && largest_truth <= kMostTruthInFloats;
}

// A wider truth that is not finite in f32, or is 0 throughout a row or a column, may be so only there.
bool is_truth_narrowed(const RowSources& sources) {
  return !holds_exactly(DType::kF32, sources.expected.layout().dtype);
}

bool fits_floats(const cpu::RowSums& sums, bool is_narrowed) {
  const bool is_all_zero = sums.least == 0 && sums.count > 0;
  if (is_narrowed && (is_all_zero || !sums.all_finite)) return false;
  return (sums.least == 0 || sums.least >= kLeastTruthInFloats) && std::isfinite(sums.error + sums.baseline_error);
}

cpu::Precision precision_of(DType dtype, double largest_truth) {
  const FloatFormat format = float_format(dtype);
  const double smallest_normal = std::ldexp(1.0, format.min_exponent);
  const int exponent = std::clamp(std::ilogb(std::max(largest_truth, smallest_normal)), -1000, 1000);
  const double half_step = std::ldexp(1.0, std::ilogb(format.largest) - format.mantissa_bits - 1);
  return {epsilon_of(dtype), smallest_normal, format.largest + half_step, std::ldexp(1.0, -exponent)};
}

struct GeometricMean {
  double logs = 0;
  int64_t count = 0;

  void add(double value) { merge({std::log(value), 1}); }
  void merge(const GeometricMean& other) {
    logs += other.logs;
    count += other.count;
  }
  double value() const { return count == 0 ? 0 : std::exp(logs / static_cast<double>(count)); }
};

template <class T>
struct Survey {
  std::vector<T> count, noise, baseline_error, truth;  // by column
  int64_t full_rows = 0;                               // count in every column, and are left out of `count`
  GeometricMean size, relative_error, roundings;       // over the rows that hold data

  explicit Survey(int64_t columns)
      : count(column_array<T>(columns)), noise(count), baseline_error(count), truth(count) {}

  cpu::ColumnSums<T> columns(bool for_full_row) {
    return {for_full_row ? nullptr : count.data(), noise.data(), baseline_error.data(), truth.data()};
  }

  void merge(const Survey& other) {
    for (const auto sums : {&Survey::count, &Survey::noise, &Survey::baseline_error, &Survey::truth}) {
      std::transform((this->*sums).begin(), (this->*sums).end(), (other.*sums).begin(), (this->*sums).begin(),
                     std::plus());
    }
    full_rows += other.full_rows;
    size.merge(other.size);
    relative_error.merge(other.relative_error);
    roundings.merge(other.roundings);
  }
};

// The size of a row that is masked or only filled; that of a row of zeros is 0.
constexpr double kNoData = -1;

// It clears model.fits_floats, and stops, at a row that does not.
template <class T>
Survey<T> survey_rows(const RowSources& sources, NoiseModel& model, std::vector<double>& row_sizes) {
  const RowChunks chunks(sources, model.grid);
  const int64_t columns = model.grid.width() * sources.parts();
  std::vector<Survey<T>> surveys(chunks.count(), Survey<T>(columns));
  const bool is_narrowed = is_truth_narrowed(sources);
  std::atomic<bool> needs_doubles = false;
  chunks.share<T>([&](int64_t chunk, int64_t first_row, int64_t end_row, RowReaderOf<T>& reader) {
    Survey<T>& survey = surveys[chunk];
    for (int64_t row = first_row; row < end_row && !needs_doubles; ++row) {
      const cpu::RowOf<T> values = reader.read(model.grid.at(row));
      const RowSummary summary = summary_of(values, model.precision);
      if (!model.summaries.empty()) model.summaries[row] = summary;
      const auto& [sums, level, is_plain, is_all_fill] = summary;
      if (model.fits_floats && !fits_floats(sums, is_narrowed)) needs_doubles = true;
      model.row_noise[row] = level.noise;
      row_sizes[row] = sums.count == 0 || is_all_fill ? kNoData : level.size;
      if (row_sizes[row] <= 0) continue;
      const bool is_full = is_plain && values.size == columns;
      survey.full_rows += is_full ? 1 : 0;
      cpu::noise_kernels<T>().add_to_columns({values, model.precision, is_plain}, level, survey.columns(is_full));
      survey.size.add(level.size);
      survey.relative_error.add(level.noise / level.size);
      survey.roundings.add(level.noise / std::sqrt(sums.rounding / sums.count));
    }
  });
  for (int64_t chunk = 1; chunk < chunks.count(); ++chunk) surveys[0].merge(surveys[chunk]);
  if (is_narrowed && std::count(surveys[0].truth.begin(), surveys[0].truth.begin() + columns, 0) > 0)
    needs_doubles = true;
  const std::vector<T>& errors = surveys[0].baseline_error;
  if (needs_doubles || !std::isfinite(std::accumulate(errors.begin(), errors.end(), 0.0))) model.fits_floats = false;
  return std::move(surveys[0]);
}

double median_noise_of(const std::vector<double>& row_noise, const std::vector<double>& row_sizes) {
  const auto holds_data = [](double size) { return size > 0; };
  const size_t step = std::count_if(row_sizes.begin(), row_sizes.end(), holds_data) / kMedianSamples | 1;
  std::vector<double> samples;
  for (size_t row = 0, seen = 0; row < row_sizes.size(); ++row) {
    if (holds_data(row_sizes[row]) && seen++ % step == 0) samples.push_back(row_noise[row]);
  }
  if (samples.empty()) return 0;
  // The lower of two, so that one loud row does not cover for the other.
  const auto middle = samples.begin() + (std::ssize(samples) - 1) / 2;
  std::nth_element(samples.begin(), middle, samples.end());
  return *middle;
}

// A small result may be the difference of large terms, so a quiet row is not held to its own noise.
void raise_quiet_rows(NoiseModel& model, const std::vector<double>& row_sizes) {
  const std::vector<double> own_noise = model.row_noise;
  for (int64_t row = 0; row < model.grid.count(); ++row) {
    model.row_noise[row] = std::max(model.row_noise[row], model.median_noise);
    if (row_sizes[row] == kNoData || row_sizes[row] >= kCancelledShare * model.typical_size) continue;
    const int64_t begin = std::max<int64_t>(row - kCancellingRows, 0);
    const int64_t end = std::min(row + kCancellingRows + 1, model.grid.count());
    double loudest = 0;
    for (int64_t near = begin; near < end; ++near)
      loudest = std::max(loudest, row_sizes[near] > 0 ? own_noise[near] : 0);
    const double terms = std::min(kTermsToLoudestRow * loudest, kMostTermsToMedian * model.median_noise);
    for (int64_t near = begin; near < end; ++near) model.row_noise[near] = std::max(model.row_noise[near], terms);
  }
}

// Returns the typical relative error of the baseline's columns.
template <class T>
double set_column_levels(const Survey<T>& survey, NoiseModel& model) {
  model.column_noise.assign(survey.count.size(), 1);
  model.column_size.assign(survey.count.size(), 1);
  GeometricMean relative_error;
  GeometricMean size;
  for (size_t column = 0; column < survey.count.size(); ++column) {
    const double count = survey.count[column] + static_cast<double>(survey.full_rows);
    if (count == 0 || survey.truth[column] == 0) continue;
    model.column_noise[column] = std::max(1.0, std::sqrt(survey.noise[column] / count));
    model.column_size[column] = std::max(1.0, std::sqrt(survey.truth[column] / count));
    size.add(std::sqrt(survey.truth[column] / count));
    const double error = std::sqrt(survey.baseline_error[column] / survey.truth[column]);
    relative_error.add(std::max(error, model.precision.epsilon / 4));
  }
  if (size.count > 0) model.typical_column = size.value();
  return relative_error.value();
}

template <class T>
NoiseModel fit_in(const RowSources& sources, DType precision, const cpu::Precision& rounding) {
  NoiseModel model{RowGrid::for_statistics(sources.shape()), rounding};
  model.fits_floats = std::is_same_v<T, float>;
  model.row_noise.resize(model.grid.count());
  if (model.grid.count() <= kMostKeptSummaries) model.summaries.resize(model.grid.count());
  std::vector<double> row_sizes(model.grid.count());
  const Survey<T> survey = survey_rows<T>(sources, model, row_sizes);
  if (std::is_same_v<T, float> && !model.fits_floats) return model;

  model.median_noise = median_noise_of(model.row_noise, row_sizes);
  model.typical_size = survey.size.value();
  raise_quiet_rows(model, row_sizes);
  model.typical_baseline_error = std::min(survey.relative_error.value(), set_column_levels(survey, model));
  const double roundings = std::max(survey.roundings.value(), 1.0);
  model.order_allowance = std::clamp(kMostOrderNoise / roundings, 1.0, order_allowance_of(precision));
  return model;
}

}  // namespace

template <class T>
RowSummary summary_of(const cpu::RowOf<T>& values, const cpu::Precision& precision) {
  cpu::NoiseRow<T> row{values, precision, values.kept == nullptr};
  cpu::RowLevel level{.fill = INFINITY};
  bool is_all_fill = false;
  const auto sum_below = [&](double limit) { return cpu::noise_kernels<T>().sum(row, limit); };
  const auto rms = [](double squares, const cpu::RowSums& own) {
    return std::sqrt(squares / std::max(own.count, 1.0));
  };
  cpu::RowSums sums = sum_below(INFINITY);
  if (row.is_plain && !sums.all_finite) {
    row.is_plain = false;
    sums = sum_below(INFINITY);
  }
  const double peak = sums.peak;
  if (peak >= kLeastFill * precision.scale) {
    row.is_plain = false;
    is_all_fill = sums.count > 1 && sum_below(kFillSpread * peak).count == 0;
    // Masks that are added up fill with several values, so the gap is sought below them all.
    for (const double fill : {kLeastFill * precision.scale, peak / kMostAddedMasks}) {
      const cpu::RowSums rest = sum_below(fill);
      if (rest.count == 0 || kLeastFillToData * rms(rest.truth, rest) >= fill) continue;
      sums = rest;
      level.fill = fill;
      break;
    }
  }
  level.noise = rms(std::max(sums.baseline_error, sums.rounding), sums);
  level.size = rms(sums.truth, sums);
  return {sums, level, row.is_plain, is_all_fill};
}
template RowSummary summary_of(const cpu::RowOf<float>&, const cpu::Precision&);
template RowSummary summary_of(const cpu::RowOf<double>&, const cpu::Precision&);

RowChunks::RowChunks(const RowSources& sources, const RowGrid& grid)
    : sources_(sources),
      grid_(grid),
      count_(std::min({ceil_div(grid.count(), kBandRows), ceil_div(grid.count() * grid.width(), kChunkElements),
                       kMostColumnsOfAllChunks / grid.width(), kMostChunks})) {}

int64_t RowChunks::first_row_of(int64_t chunk) const {
  return std::min(ceil_div(grid_.count(), kBandRows) * chunk / count_ * kBandRows, grid_.count());
}

NoiseModel fit_noise(const RowSources& sources, DType precision, double largest_truth) {
  const cpu::Precision rounding = precision_of(precision, largest_truth);
  if (may_fit_floats(sources, precision, largest_truth)) {
    cpu::Precision in_floats = rounding;
    in_floats.smallest_normal = std::max(rounding.smallest_normal, kZeroInFloats);
    in_floats.scale = 1;
    NoiseModel model = fit_in<float>(sources, precision, in_floats);
    if (model.fits_floats && model.median_noise >= kZeroInFloats) return model;
  }
  return fit_in<double>(sources, precision, rounding);
}

}  // namespace tolera
