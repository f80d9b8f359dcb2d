// How finely a pair of tensors can tell values apart.
#pragma once

#include "compare/diagnosis/suspect.h"
#include "compare/views/sample.h"

namespace tolera::diagnosis {

// A set of evenly spaced values in each binade, with a least spacing.
class Grain {
 public:
  // What the dtypes can hold. An error of half a step is rounding.
  static Grain of_dtypes(const Suspect& suspect);
  // What these values use of that: whole numbers or widened bf16 in an f32 tensor coincide far more often than f32s.
  Grain as_used_by(const Pairs& pairs) const;

  // The step at 1, were there no least step; 0 for integers.
  double epsilon() const { return epsilon_; }
  double step_at(double value) const;

 private:
  Grain(double epsilon, double least_step) : epsilon_(epsilon), least_step_(least_step) {}

  double epsilon_;
  double least_step_;
};

// The suspect's criterion as a tolerance that also lets rounding in the coarser dtype pass.
Criterion allowing_for_rounding(const Suspect& suspect);

}  // namespace tolera::diagnosis
