// The noise that an encoding allows. It follows from the true values, so that a wrong scale cannot excuse itself.
// docs/encodings.md gives the formulas.
#pragma once

#include <memory>

#include "compare/budget/scaled_budget.h"
#include "tolera/options.h"

namespace tolera {

class EncodingBudget final : public ErrorBudget {
 public:
  // For a pair under no criterion, or under `noise`. Null if it is judged as plain values are.
  // It is a ScaledBudget if a side has separate scales, or has been calibrated.
  static std::unique_ptr<ErrorBudget> of(const CompareOptions& options, const TensorSource& actual,
                                         const TensorSource& expected, const Calibration& calibration = {});

  // `of_truth` is null for plain values, which may themselves be a rounding of what was encoded.
  EncodingBudget(const Encoding& encoding, bool is_of_actual, const Encoding* of_truth, double truth_epsilon);

  TilePlan plan(const Dims& shape) const override { return TilePlan::in_rows(shape, encoding_.block); }
  Estimate estimate(Tile& tile, tally::Scores& scores) const override;

 private:
  void estimate_floats(Tile& tile) const;
  // Until the end of `estimate`, the noise of a group is the sum of its variances.
  void estimate_groups(const cpu::TileGroups& groups, double least) const;
  void hold_to_levels(const Tile& tile, double least) const;
  void excuse_given_up(const cpu::TileGroups& groups, int64_t first, int64_t count) const;
  bool may_be_given_up(const cpu::TileGroups& groups, int64_t i) const;
  bool is_own_fit() const;

  const Encoding& encoding_;
  const Encoding* of_truth_;
  double truth_epsilon_;
};

}  // namespace tolera
