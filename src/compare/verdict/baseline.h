// A baseline excuses errors as large as its own, so one with a bug must not be believed.
#pragma once

#include <string>

#include "compare/verdict/noise_scores.h"

namespace tolera {

// The errors beyond which an element or a row of the baseline is faulty.
ScoreLimits baseline_limits(const NoiseModel& model);

// Why it cannot be a right run at this precision; empty if it can.
std::string fault_of_baseline(const Scores& scores, DType precision, bool is_deep);

// The same, by the floating dtypes of expected and of actual's computation alone.
std::string fault_of_dtype(DType baseline, DType expected, DType precision);

// 0 if the baseline has hardly more than the rounding of the truth.
double baseline_rel_l2_of(const Scores& scores);

// A rel_l2 above this is more than rounding piles up to, in one result or through a deep model.
double most_rounding_error(DType precision, bool is_deep);

}  // namespace tolera
