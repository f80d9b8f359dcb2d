// A baseline excuses errors as large as its own, so one with a bug must not be believed.
#pragma once

#include <string>

#include "compare/verdict/noise_scores.h"

namespace tolera {

// The errors beyond which an element or a row of the baseline is faulty.
ScoreLimits baseline_limits(const NoiseModel& model);

// Why it cannot be a right run at this precision; empty if it can.
std::string fault_of_baseline(const Scores& scores, DType precision, bool is_deep);

// 0 if it has hardly more than the rounding of the truth.
double baseline_rel_l2_of(const Scores& scores);

// A rel_l2 above this is more than rounding piles up to, even through a deep model.
double most_rounding_error(DType precision);

}  // namespace tolera
