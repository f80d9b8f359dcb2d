// The budgets of floating-point results. docs/verdict.md gives the formulas.
#pragma once

#include "compare/budget/error_budget.h"

namespace tolera {

// How many roundings a right result has.
double roundings_of(DType precision);

// One rounding of the truth.
class RoundingBudget final : public ErrorBudget {
 public:
  explicit RoundingBudget(DType precision);
  Estimate estimate(Tile& tile, tally::Scores& scores) const override;
};

// For results of which nothing is known but their dtypes. Expected may have been rounded just like actual.
class DefaultBudget final : public ErrorBudget {
 public:
  DefaultBudget(DType precision, bool are_both_rounded);
  Estimate estimate(Tile& tile, tally::Scores& scores) const override;

 private:
  double roundings_;
};

// The error of a trusted run, which is the tile's reference, wherever rounding can have caused it.
class BaselineBudget final : public ErrorBudget {
 public:
  // The dtypes that the two were computed in. Even a narrower result is held to the precision of the baseline.
  BaselineBudget(DType actual, DType baseline);
  Estimate estimate(Tile& tile, tally::Scores& scores) const override;

  // A larger rel_l2 is more than rounding piles up to, even through a deep model.
  static double most_rounding_error(DType precision);

 private:
  bool is_coarser_;
};

// A module in a replay. The tile's reference, if it has one, is a probe: the truth computed from rounded operands.
class ReplayBudget final : public ErrorBudget {
 public:
  // What the probe has done to the operands. The error of quantising them has no bound that the dtype could give.
  // Nor has that of a gradient, which may cancel to zero, as it does for a bias before a norm.
  enum class Probe { kRounded, kQuantised, kOfGradient };
  // Beyond so many times a module's usual noise, an error is a fault of the port even if rounding causes it.
  static constexpr double kMostMagnification = 16;

  explicit ReplayBudget(DType precision, Probe probe = Probe::kRounded);
  Estimate estimate(Tile& tile, tally::Scores& scores) const override;

 private:
  Probe probe_;
};

// The same noise everywhere, as a limit on the norm of the error allows.
class EvenBudget final : public ErrorBudget {
 public:
  explicit EvenBudget(double noise);
  Estimate estimate(Tile& tile, tally::Scores& scores) const override;

 private:
  double noise_;
};

}  // namespace tolera
