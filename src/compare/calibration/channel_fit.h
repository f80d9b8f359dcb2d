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

// With more, a weight has little in common with its original.
inline constexpr double kMostMisfit = 0.5;
// So far apart, two fits of one factor cannot both be right.
inline constexpr double kStandardErrorsOfFactor = 6;
// No clipping changes the median channel by so much.
inline constexpr double kLeastFactor = 0.05;

double median_of(std::span<const float> values);
// Whether it and its inverse are finite.
bool is_usable(double factor);
bool contradicts(double factor, double fitted, double error);
// Whether the median channel differs from what it should be, by more than its noise.
bool has_factors(const Fitted& fitted, std::span<const float> given = {});
void multiply(Fitted& fitted, double factor);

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

  // The columns that have values, but nothing of their originals: they are others, or have the wrong sign.
  std::vector<int64_t> unrelated_columns() const;

  // Whether the weight has these factors. The median column decides, so that one wrong factor is blamed on its own
  // tensor.
  bool is_explained_by(std::span<const float> columns) const;

 private:
  int64_t width_;
  std::vector<float> weight_, original_;
};

}  // namespace tolera::calibration
