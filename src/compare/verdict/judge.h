// Says whether a tensor passes, from the figures of its pass.
#pragma once

#include "compare/verdict/criteria.h"
#include "tally/scores.h"

namespace tolera {

// A gate whose text is `what` and the limit.
Gate at_most(const char* name, double value, double limit, std::string_view what);

// The one test of whether errors follow the truth, as after a factor or a truncating cast. Its value is 1 if each error
// is as large as its own noise and they all do.
Gate bias_gate(const tally::Scores& scores, const ErrorBudget& budget, double slack);

// Sets the gates, `ok` and `status` from the figures that the report has. `scores` are those of the rule's budget.
void judge(const Rule& rule, const CompareOptions& options, const std::optional<tally::Scores>& scores,
           TensorReport& report);

}  // namespace tolera
