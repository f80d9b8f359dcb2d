#include "compare/verdict/noise_model.h"

#include <algorithm>
#include <cmath>

#include "compare/verdict/criteria.h"
#include "core/dtypes.h"
#include "core/layout.h"
#include "cpu/threads.h"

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
constexpr size_t kMedianSamples = 65536;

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

struct Survey {
  std::vector<double> count, noise, baseline_error, truth;  // by column
  GeometricMean size, relative_error, roundings;            // over the rows that hold data

  explicit Survey(int64_t columns) : count(column_array(columns)), noise(count), baseline_error(count), truth(count) {}

  cpu::ColumnSums columns() { return {count.data(), noise.data(), baseline_error.data(), truth.data()}; }

  void merge(const Survey& other) {
    for (const auto sums : {&Survey::count, &Survey::noise, &Survey::baseline_error, &Survey::truth}) {
      std::transform((this->*sums).begin(), (this->*sums).end(), (other.*sums).begin(), (this->*sums).begin(),
                     std::plus());
    }
    size.merge(other.size);
    relative_error.merge(other.relative_error);
    roundings.merge(other.roundings);
  }
};

// The size of a row that is masked or only filled; that of a row of zeros is 0.
constexpr double kNoData = -1;

Survey survey_rows(const RowSources& sources, NoiseModel& model, std::vector<double>& row_sizes) {
  const RowChunks chunks(sources, model.grid);
  std::vector<Survey> surveys(chunks.count(), Survey(model.grid.width() * sources.parts()));
  chunks.share([&](int64_t chunk, int64_t first_row, int64_t end_row, RowReader& reader) {
    Survey& survey = surveys[chunk];
    NoiseRowBuffer buffer(model.precision);
    for (int64_t row = first_row; row < end_row; ++row) {
      buffer.load(reader.read(model.grid.at(row)));
      const auto [sums, level, is_all_fill] = buffer.summarize();
      model.row_noise[row] = level.noise;
      row_sizes[row] = sums.count == 0 || is_all_fill ? kNoData : level.size;
      if (row_sizes[row] <= 0) continue;
      cpu::noise_kernels().add_to_columns(buffer.row(), level, survey.columns());
      survey.size.add(level.size);
      survey.relative_error.add(level.noise / level.size);
      survey.roundings.add(level.noise / std::sqrt(sums.rounding / sums.count));
    }
  });
  for (int64_t chunk = 1; chunk < chunks.count(); ++chunk) surveys[0].merge(surveys[chunk]);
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
double set_column_levels(const Survey& survey, NoiseModel& model) {
  model.column_noise.assign(survey.count.size(), 1);
  model.column_size.assign(survey.count.size(), 1);
  GeometricMean relative_error;
  GeometricMean size;
  for (size_t column = 0; column < survey.count.size(); ++column) {
    const double count = survey.count[column];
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

}  // namespace

bool NoiseRowBuffer::load(const cpu::RowValues& values) {
  const int64_t padded = ceil_div(values.size, cpu::kRowGranule) * cpu::kRowGranule;
  auto* const memory = reinterpret_cast<double*>(memory_.reserve(4 * padded * sizeof(double)));
  row_ = {values.size, memory, memory + padded, memory + 2 * padded, memory + 3 * padded};
  return cpu::noise_kernels().prepare(values, precision_, row_);
}

NoiseRowBuffer::Summary NoiseRowBuffer::summarize() const {
  const auto rms = [](double squares, const cpu::RowSums& sums) {
    return std::sqrt(squares / std::max(sums.count, 1.0));
  };
  Summary summary{.sums = cpu::noise_kernels().sum(row_, INFINITY), .level = {.fill = INFINITY}};
  const double peak = summary.sums.peak;
  if (peak >= kLeastFill * precision_.scale) {
    summary.is_all_fill = summary.sums.count > 1 && cpu::noise_kernels().sum(row_, kFillSpread * peak).count == 0;
    // Masks that are added up fill with several values, so the gap is sought below them all.
    for (const double fill : {kLeastFill * precision_.scale, peak / kMostAddedMasks}) {
      const cpu::RowSums rest = cpu::noise_kernels().sum(row_, fill);
      if (rest.count == 0 || kLeastFillToData * rms(rest.truth, rest) >= fill) continue;
      summary.sums = rest;
      summary.level.fill = fill;
      break;
    }
  }
  const cpu::RowSums& sums = summary.sums;
  summary.level.noise = rms(std::max(sums.baseline_error, sums.rounding), sums);
  summary.level.size = rms(sums.truth, sums);
  return summary;
}

std::vector<double> column_array(int64_t columns, double value) {
  return std::vector<double>(columns + cpu::kRowGranule, value);
}

RowChunks::RowChunks(const RowSources& sources, const RowGrid& grid)
    : sources_(sources),
      grid_(grid),
      count_(std::min({ceil_div(grid.count(), kBandRows), ceil_div(grid.count() * grid.width(), kChunkElements),
                       kMostColumnsOfAllChunks / grid.width(), kMostChunks})) {}

int64_t RowChunks::first_row_of(int64_t chunk) const {
  return std::min(ceil_div(grid_.count(), kBandRows) * chunk / count_ * kBandRows, grid_.count());
}

void RowChunks::share(const Work& work) const {
  cpu::parallel_for(count_, [&](int64_t begin, int64_t end) {
    const Stretch last = grid_.at(first_row_of(end) - 1);
    RowReader reader(sources_, last.begin + last.size);
    for (int64_t chunk = begin; chunk < end; ++chunk) work(chunk, first_row_of(chunk), first_row_of(chunk + 1), reader);
  });
}

NoiseModel fit_noise(const RowSources& sources, DType precision, double largest_truth) {
  NoiseModel model{RowGrid::for_statistics(sources.shape()), precision_of(precision, largest_truth)};
  model.row_noise.resize(model.grid.count());
  std::vector<double> row_sizes(model.grid.count());
  const Survey survey = survey_rows(sources, model, row_sizes);

  model.median_noise = median_noise_of(model.row_noise, row_sizes);
  model.typical_size = survey.size.value();
  raise_quiet_rows(model, row_sizes);
  model.typical_baseline_error = std::min(survey.relative_error.value(), set_column_levels(survey, model));
  const double roundings = std::max(survey.roundings.value(), 1.0);
  model.order_allowance = std::clamp(kMostOrderNoise / roundings, 1.0, order_allowance_of(precision));
  return model;
}

}  // namespace tolera
