// How finely a pair of tensors can tell values apart.
#pragma once

#include "compare/diagnosis/failure.h"
#include "compare/views/sample.h"

namespace tolera::diagnosis {

// A set of evenly spaced values in each binade, with a least spacing.
class Resolution {
 public:
  // What the dtypes can hold. An error of half a step is rounding.
  static Resolution of_dtypes(const Failure& failure);
  // What these values use of that: whole numbers or widened bf16 in an f32 tensor coincide far more often than f32s.
  Resolution as_used_by(const Pairs& pairs) const;

  // The step at 1, were there no least step; 0 for integers.
  double epsilon() const { return epsilon_; }
  double step_at(double value) const;
  // The largest rel_l2 that an encoding explains beyond that; 0 for plain values.
  double noise() const { return noise_; }

 private:
  Resolution(double epsilon, double least_step, double noise = 0)
      : epsilon_(epsilon), least_step_(least_step), noise_(noise) {}

  double epsilon_;
  double least_step_;
  double noise_;
};

// The failure's criterion as a tolerance that also lets rounding in the coarser dtype pass.
Criterion allowing_for_rounding(const Failure& failure);

}  // namespace tolera::diagnosis
