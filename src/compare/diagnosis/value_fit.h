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

}  // namespace tolera::diagnosis
