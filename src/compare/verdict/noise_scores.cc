#include "compare/verdict/noise_scores.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace tolera {
namespace {

// Added to the size of a block, so that a few unlucky elements do not fail a small one.
constexpr double kBlockPadding = 8;
constexpr int64_t kTileColumns = 16;
static_assert(kTileColumns <= cpu::kRowGranule, "the last tile may run over the end of a row");

// Scores one chunk of rows, a band at a time.
template <class T>
class Scorer {
 public:
  Scorer(const NoiseModel& model, const cpu::ColumnLevels<T>& levels, const ScoreLimits& limits, bool equal_nan,
         int64_t columns)
      : model_(model),
        levels_(levels),
        equal_nan_(equal_nan),
        limits_(limits),
        columns_(columns),
        band_squares_(column_array<T>(columns)),
        band_counts_(band_squares_),
        total_{.column_squares = column_array<double>(columns), .column_counts = column_array<double>(columns)} {}

  void add(int64_t row, const cpu::RowOf<T>& values) {
    const RowSummary own = model_.summaries.empty() ? summary_of(values, model_.precision) : model_.summaries[row];
    for (int64_t i = 0; !own.sums.all_finite && i < values.size; ++i) {
      total_.specials.merge(Specials::at(values, i, model_.precision, equal_nan_));
    }
    if (own.sums.count == 0) return;
    const cpu::RowLevel level = model_.level_of(row, own.level);
    limits_.elements.baseline_peak = total_.largest_of_baseline;
    const bool is_full = own.is_plain && values.size == columns_;
    full_rows_ += is_full ? 1 : 0;
    const cpu::ColumnScores<T> band{band_squares_.data(), is_full ? nullptr : band_counts_.data()};
    const cpu::RowScores scores =
        cpu::noise_kernels<T>().score({values, model_.precision, own.is_plain}, level, levels_, limits_.elements, band);
    total_.merge({.count = scores.count,
                  .against_row = scores.against_row,
                  .squares = scores.squares,
                  .largest = scores.largest,
                  .largest_of_baseline = scores.largest_of_baseline,
                  .standing_out = scores.standing_out,
                  .baseline_faults = scores.baseline_faults});
    total_.lean.add(scores);
    total_.worst.offer(scores.squares, scores.count, "row", row, 0);
    if (!own.is_all_fill) add_data(own.sums, level, scores.gap_to_baseline);
  }

  void end_band(int64_t first_row) {
    const T full_rows = std::exchange(full_rows_, 0);
    for (int64_t i = 0; i < columns_; ++i) band_counts_[i] += full_rows;
    for (int64_t left = 0; left < columns_; left += kTileColumns) {
      total_.worst.offer(sum_of_tile(&band_squares_[left]), sum_of_tile(&band_counts_[left]), "16 x 16 tile", first_row,
                         left);
    }
    move_to_total(band_squares_, total_.column_squares);
    move_to_total(band_counts_, total_.column_counts);
  }

  Scores take() { return std::move(total_); }

 private:
  // In four chains, which the compiler makes one vector.
  static double sum_of_tile(const T* columns) {
    std::array<T, 4> sums{};
    for (int i = 0; i < kTileColumns; i += 4)
      std::transform(sums.begin(), sums.end(), columns + i, sums.begin(), std::plus());
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
  }

  static void move_to_total(std::vector<T>& band, std::vector<double>& total) {
    std::transform(band.begin(), band.end(), total.begin(), total.begin(), std::plus());
    std::fill(band.begin(), band.end(), 0);
  }

  void add_data(const cpu::RowSums& sums, const cpu::RowLevel& level, double gap_to_baseline) {
    total_.truth += sums.truth;
    total_.noise += level.noise * level.noise * sums.count;
    total_.rounding += sums.rounding;
    total_.baseline_error += sums.baseline_error;
    total_.gap_to_baseline += gap_to_baseline;

    const double free = kFreeRoundings * sums.rounding;
    const bool is_shared = 16 * gap_to_baseline < sums.baseline_error;
    const double most_error = (is_shared ? limits_.shared_error : limits_.baseline_error) * level.size;
    if (sums.baseline_error > std::max(most_error * most_error * sums.count, free)) ++total_.baseline_faults;
    if (sums.truth == 0) return;
    const double error = sums.error * limits_.elements.error_scale * limits_.elements.error_scale;
    total_.log_ratios += std::log((error + free) / (sums.baseline_error + free)) / 2;
    ++total_.rows;
  }

  const NoiseModel& model_;
  cpu::ColumnLevels<T> levels_;
  bool equal_nan_;
  ScoreLimits limits_;
  int64_t columns_;
  int full_rows_ = 0;  // of this band; they count in every column
  std::vector<T> band_squares_;
  std::vector<T> band_counts_;
  Scores total_;
};

template <class T>
Scores score_in(const RowSources& sources, const NoiseModel& model, const ScoreLimits& limits, bool equal_nan) {
  const std::vector<T> column_noise(model.column_noise.begin(), model.column_noise.end());
  const std::vector<T> column_size(model.column_size.begin(), model.column_size.end());
  const RowChunks chunks(sources, model.grid);
  std::vector<Scores> parts(chunks.count());
  chunks.share<T>([&](int64_t chunk, int64_t first_row, int64_t end_row, RowReaderOf<T>& reader) {
    Scorer<T> scorer(model, {column_noise.data(), column_size.data()}, limits, equal_nan,
                     model.grid.width() * sources.parts());
    for (int64_t band = first_row; band < end_row; band += RowChunks::kBandRows) {
      const int64_t band_end = std::min(band + RowChunks::kBandRows, end_row);
      for (int64_t row = band; row < band_end; ++row) scorer.add(row, reader.read(model.grid.at(row)));
      scorer.end_band(band);
    }
    parts[chunk] = scorer.take();
  });
  Scores& total = parts[0];
  for (size_t chunk = 1; chunk < parts.size(); ++chunk) total.merge(parts[chunk]);
  for (int64_t column = 0; column < std::ssize(total.column_squares); ++column) {
    total.worst.offer(total.column_squares[column], total.column_counts[column], "column", 0, column);
  }
  return std::move(total);
}

}  // namespace

template <class T>
Specials Specials::at(const cpu::RowOf<T>& row, int64_t i, const cpu::Precision& precision, bool equal_nan) {
  if (row.kept != nullptr && row.kept[i] == 0) return {};
  const double actual = row.actual[i];
  const double truth = row.expected[i];
  const double stored = std::fabs(truth) >= precision.overflows_at ? truth * INFINITY : truth;
  const double baseline = row.baseline != nullptr ? row.baseline[i] : stored;
  Specials found{.baseline_nan = std::isnan(baseline) != std::isnan(truth),
                 .baseline_inf = std::isinf(baseline) && baseline != stored};
  const bool both_finite = std::isfinite(actual) && std::isfinite(truth);
  const bool both_nan = std::isnan(actual) && std::isnan(truth);
  found.overflows = std::isinf(actual) && actual == stored && std::isfinite(truth);
  if (both_finite || actual == stored || (both_nan && equal_nan)) return found;
  ++(actual == baseline && std::isinf(actual) && std::isfinite(truth) ? found.excused_by_baseline : found.mismatches);
  return found;
}
template Specials Specials::at(const cpu::RowValues&, int64_t, const cpu::Precision&, bool);

void Specials::merge(const Specials& other) {
  mismatches += other.mismatches;
  overflows += other.overflows;
  excused_by_baseline += other.excused_by_baseline;
  baseline_nan += other.baseline_nan;
  baseline_inf += other.baseline_inf;
}

void WorstBlock::offer(double squares, double count, const char* block_kind, int64_t first_row, int64_t first_column) {
  merge({std::sqrt(squares / (count + kBlockPadding)), block_kind, first_row, first_column});
}

void WorstBlock::merge(const WorstBlock& other) {
  if (other.score > score) *this = other;
}

void Lean::add(const cpu::RowScores& row) {
  merge({1, row.full_lean, row.full_lean * row.full_lean, row.lean, row.lean * row.lean, row.lean * row.full_lean,
         row.baseline_lean, row.baseline_lean * row.baseline_lean});
}

void Lean::merge(const Lean& other) {
  for (const auto sum : {&Lean::rows, &Lean::full, &Lean::full_squares, &Lean::actual, &Lean::actual_squares,
                         &Lean::actual_times_full, &Lean::baseline, &Lean::baseline_squares}) {
    this->*sum += other.*sum;
  }
}

double Lean::of_baseline() const {
  return (std::fabs(baseline) - kStandardErrors * std::sqrt(baseline_squares)) / full;
}

double Lean::beyond_baseline(double count, double squared_scores) const {
  const double mean = actual / full;
  const double scatter = actual_squares - 2 * mean * actual_times_full + mean * mean * full_squares;
  const double variance =
      std::max(scatter * rows / std::max(rows - 1, 1.0), std::max(baseline_squares, squared_scores));
  const double standard_error = std::max(std::sqrt(variance) / full, 1 / std::sqrt(count));
  return (std::fabs(actual) - std::fabs(baseline)) / full - kStandardErrors * standard_error;
}

void Scores::merge(const Scores& other) {
  for (const auto sum : {&Scores::count, &Scores::against_row, &Scores::squares, &Scores::standing_out, &Scores::truth,
                         &Scores::noise, &Scores::rounding, &Scores::baseline_error, &Scores::gap_to_baseline,
                         &Scores::baseline_faults, &Scores::rows, &Scores::log_ratios}) {
    this->*sum += other.*sum;
  }
  largest = std::max(largest, other.largest);
  largest_of_baseline = std::max(largest_of_baseline, other.largest_of_baseline);
  lean.merge(other.lean);
  specials.merge(other.specials);
  worst.merge(other.worst);
  for (size_t i = 0; i < other.column_squares.size(); ++i) {
    column_squares[i] += other.column_squares[i];
    column_counts[i] += other.column_counts[i];
  }
}

Scores score_rows(const RowSources& sources, const NoiseModel& model, const ScoreLimits& limits, bool equal_nan) {
  if (model.fits_floats) {
    Scores scores = score_in<float>(sources, model, limits, equal_nan);
    if (std::isfinite(scores.squares + scores.against_row + scores.gap_to_baseline + scores.worst.score)) return scores;
  }
  return score_in<double>(sources, model, limits, equal_nan);
}

}  // namespace tolera
