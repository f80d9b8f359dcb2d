// The noise of weights whose scales are stored apart from their codes. It follows from the true values and never from
// the stored scales, so that a wrong scale cannot excuse itself. docs/encodings.md gives the formulas.
#pragma once

#include <deque>

#include "compare/budget/error_budget.h"
#include "compare/budget/scale_groups.h"
#include "compare/budget/steps.h"

namespace tolera {

// What the calibration of a model is known to have done to a tensor.
struct Calibration {
  bool has_moved_values = false;  // off their nearest levels, as GPTQ and clipping do
  double noise_of_factors = 0;    // relative, of those by which the truth was multiplied
  double least_step = 0;          // of the dtype in which the product was stored
};

bool may_be_calibrated(const Encoding* encoding);

class ScaledBudget final : public ErrorBudget {
 public:
  // `encodings` are those of the two sides, the coarser first. With none, the noise is only that of the factors.
  ScaledBudget(std::span<const Encoding* const> encodings, const Dims& shape, const TensorSource& truth,
               bool truth_is_actual, double truth_epsilon, const Calibration& calibration);

  TilePlan plan(const Dims& /*shape*/) const override { return plan_; }
  Estimate estimate(Tile& tile, tally::Scores& scores) const override;

 private:
  struct Side {
    Side(const Encoding& encoding, const Dims& shape, const TensorSource& truth)
        : steps(encoding), groups(steps.groups, shape, truth) {}

    Steps steps;
    ScaleGroups groups;
  };

  using GroupNoise = cpu::GroupNoise;
  using GroupSums = cpu::GroupSums;
  struct GroupRules;
  struct GroupScores;

  std::vector<GroupNoise> add_variances(const Side& side, const GroupsInTile& groups, Tile& tile) const;
  static std::vector<GroupSums> sum_groups(const GroupsInTile& groups, std::span<const GroupNoise> noise,
                                           const Tile& tile);
  std::vector<GroupScores> score_groups(std::span<const GroupSums> all, std::span<const GroupNoise> noise) const;
  Estimate judge_groups(const GroupsInTile& groups, std::span<const GroupNoise> noise, Tile& tile,
                        tally::Scores& scores) const;

  std::deque<Side> sides_;
  Dims shape_;
  TilePlan plan_;
  bool has_moved_values_;
  double noise_of_factors_;
  double relative_variance_;
  double least_step_;
};

}  // namespace tolera
