// How large an error rounding explains at each position of a tensor: the noise of its row, times a factor for its
// column, and at least its own. docs/verdict.md gives the formulas.
#pragma once

#include <functional>
#include <vector>

#include "compare/verdict/rows.h"

namespace tolera {

// One thread's rows on their way through the kernels.
class NoiseRowBuffer {
 public:
  explicit NoiseRowBuffer(const cpu::Precision& precision) : precision_(precision) {}

  // Returns whether every value that counts is finite.
  bool load(const cpu::RowValues& values);
  const cpu::NoiseRow& row() const { return row_; }

  struct Summary {
    cpu::RowSums sums;    // without the values that only fill the row
    cpu::RowLevel level;  // from this row alone
    bool is_all_fill;
  };
  Summary summarize() const;

 private:
  cpu::Precision precision_;
  cpu::NoiseRow row_;
  Scratch memory_;
};

// An array with an entry for each column, with room for the kernels to run over its end.
std::vector<double> column_array(int64_t columns, double value = 0);

// Runs of whole bands of rows. They depend on the shape alone, so results merged by chunk do not depend on threads.
class RowChunks {
 public:
  static constexpr int64_t kBandRows = 16;

  RowChunks(const RowSources& sources, const RowGrid& grid);

  int64_t count() const { return count_; }
  using Work = std::function<void(int64_t chunk, int64_t first_row, int64_t end_row, RowReader& reader)>;
  void share(const Work& work) const;

 private:
  int64_t first_row_of(int64_t chunk) const;

  const RowSources& sources_;
  const RowGrid& grid_;
  int64_t count_;
};

struct NoiseModel {
  RowGrid grid;
  cpu::Precision precision;
  std::vector<double> row_noise;
  std::vector<double> column_noise;
  std::vector<double> column_size;
  double median_noise = 0;
  double typical_size = 0;            // of a row
  double typical_column = 1;          // its size, as a share of its rows'
  double typical_baseline_error = 0;  // relative, and not misled by a few wrong rows or columns
  double order_allowance = 1;         // errors count for this many times less, as the order of a sum shows in them

  // `own` is what the row says of itself.
  cpu::RowLevel level_of(int64_t row, const cpu::RowLevel& own) const {
    return {row_noise[row], std::max(own.size, typical_size), own.fill};
  }
  cpu::ColumnLevels columns_from(int64_t column) const { return {&column_noise[column], &column_size[column]}; }
};

// One pass over tensors that are not empty. `largest_truth` is the largest finite expected value, by size.
NoiseModel fit_noise(const RowSources& sources, DType precision, double largest_truth);

}  // namespace tolera
