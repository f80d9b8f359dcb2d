// Fits a factor to each row and column of a weight, so that its original times these comes nearest to it.
#pragma once

#include <span>
#include <vector>

#include "compare/views/scan.h"

namespace tolera::calibration {

struct Fitted {
  std::vector<float> factors;
  std::vector<float> errors;  // their standard errors
};

// Of every row, given the factors of the columns. No columns stand for ones.
Fitted fit_rows(const TensorSource& weight, const TensorSource& original, std::span<const float> columns,
                const Progress& progress);

// Some whole rows of a matrix, or of the first in a stack.
class RowSample {
 public:
  RowSample(const TensorSource& weight, const TensorSource& original);

  struct Trial {
    // The share of a row that is left unexplained when it has a free factor of its own, as a mean over the rows.
    double misfit = 0;
    Fitted rows;
  };
  Trial trial_of(std::span<const float> columns) const;
  // Given the rows' factors of a trial. Rows that fit far worse than the others are left out.
  Fitted fit_columns(const Trial& trial) const;

  // Whether a misfit is lower than another by more than chance.
  bool is_better(double misfit, double other) const;

 private:
  int64_t width_;
  std::vector<float> weight_, original_;
};

}  // namespace tolera::calibration
