// How large an error rounding explains at each position of a tensor: the noise of its row, times a factor for its
// column, and at least its own. docs/verdict.md gives the formulas.
#pragma once

#include <cmath>
#include <vector>

#include "compare/views/rows.h"
#include "cpu/threads.h"

namespace tolera {

// What a row says of itself.
struct RowSummary {
  cpu::RowSums sums;  // without the values that only fill the row
  cpu::RowLevel level{.fill = INFINITY};
  bool is_plain = false;
  bool is_all_fill = false;
};

template <class T>
RowSummary summary_of(const cpu::RowOf<T>& values, const cpu::Precision& precision);

// An array with an entry for each column, with room for the kernels to run over its end.
template <class T>
std::vector<T> column_array(int64_t columns) {
  return std::vector<T>(columns + cpu::kRowGranule);
}

// Runs of whole bands of rows. They depend on the shape alone, so results merged by chunk do not depend on threads.
class RowChunks {
 public:
  static constexpr int64_t kBandRows = 16;

  RowChunks(const RowSources& sources, const RowGrid& grid);

  int64_t count() const { return count_; }

  // Calls `work(chunk, first_row, end_row, reader)` on all threads.
  template <class T, class Work>
  void share(const Work& work) const {
    cpu::parallel_for(count_, [&](int64_t begin, int64_t end) {
      const Stretch last = grid_.at(first_row_of(end) - 1);
      RowReaderOf<T> reader(sources_, last.begin + last.size);
      for (int64_t chunk = begin; chunk < end; ++chunk)
        work(chunk, first_row_of(chunk), first_row_of(chunk + 1), reader);
    });
  }

 private:
  int64_t first_row_of(int64_t chunk) const;

  const RowSources& sources_;
  const RowGrid& grid_;
  int64_t count_;
};

struct NoiseModel {
  RowGrid grid;
  cpu::Precision precision;
  std::vector<RowSummary> summaries;  // empty if there are too many rows to keep them
  std::vector<double> row_noise;
  std::vector<double> column_noise;
  std::vector<double> column_size;
  double median_noise = 0;
  double typical_size = 0;            // of a row
  double typical_column = 1;          // its size, as a share of its rows'
  double typical_baseline_error = 0;  // relative, and not misled by a few wrong rows or columns
  double order_allowance = 1;         // errors count for this many times less, as the order of a sum shows in them
  bool fits_floats = false;           // see Note [Noise in f32]

  // `own` is what the row says of itself.
  cpu::RowLevel level_of(int64_t row, const cpu::RowLevel& own) const {
    return {row_noise[row], std::max(own.size, typical_size), own.fill};
  }
  cpu::ColumnLevels<double> columns_from(int64_t column) const { return {&column_noise[column], &column_size[column]}; }
};

// One pass over tensors that are not empty. `largest_truth` is the largest finite expected value, by size.
NoiseModel fit_noise(const RowSources& sources, DType precision, double largest_truth);

}  // namespace tolera
