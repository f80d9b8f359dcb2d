// Says whether a tensor passes, from the figures of its pass.
#pragma once

#include "compare/verdict/criteria.h"
#include "tally/tally.h"

namespace tolera {

// A gate whose text is `what` and the limit.
Gate at_most(const char* name, double value, double limit, std::string_view what);

// Beyond this rel_l2, the two sides have less in common than not.
inline constexpr double kLargeError = 0.5;

// The one test of whether errors follow the truth, as after a factor or a truncating cast. Its value is 1 if each error
// is as large as its own noise and they all do.
Gate bias_gate(const tally::Scores& scores, const ErrorBudget& budget, double slack);

// Sets the gates, `ok` and `status`, given a report that has the figures of the tally. Under a budget the tally must
// have scores, unless it is a clear pass.
void judge(const Rule& rule, const CompareOptions& options, const tally::Tally& tally, TensorReport& report);

}  // namespace tolera
