// Tries guesses of the form "actual is expected put through a model": on the sample, and then on every element.
#pragma once

#include "compare/diagnosis/evidence.h"
#include "compare/diagnosis/sampled_failure.h"

namespace tolera::diagnosis {

using cpu::ValueModel;

// Whether there are enough mismatches, and both sides are real or both complex.
bool suits_a_value_model(const SampledFailure& failure);

// For finite pairs.
std::vector<Residual> undo(const ValueModel& model, const Pairs& pairs);

// Whether the listed mismatches lose most of their error. A harmless bias or rounding of the other elements is no
// account of a few outliers.
bool clears_the_mismatches(const SampledFailure& failure, const ValueModel& model);

// That, and the shared test on the sample.
bool model_explains(const SampledFailure& failure, const ValueModel& model, const DegreesOfFreedom& freedom);

bool model_holds_everywhere(const SampledFailure& failure, const ValueModel& model, const Criterion& within);

struct FittedNumber {
  double value;
  double share_left;
};

// Checks a least-squares estimate of one parameter, and drops the digits that the data do not bear out. `weight` is the
// sum of the squares of what the parameter multiplies.
std::optional<FittedNumber> confirm_estimate(const SampledFailure& failure, double ValueModel::*parameter,
                                             long double estimate, long double weight);

}  // namespace tolera::diagnosis
