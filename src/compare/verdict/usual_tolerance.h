// With no criterion given, an error that has no pattern also passes within the tolerance that is usual for its dtype.
#pragma once

#include "compare/verdict/criteria.h"
#include "tally/tally.h"

namespace tolera {

// The criterion of a first pass that may find a clear pass.
Criterion criterion_of_clear_pass(const Rule& rule);

// Whether the figures alone show a pass, so that no error need be scored. The tally may be one that has scores.
bool is_clear_pass(const tally::Tally& tally, const Rule& rule);
// False if this part of a tally already rules that out.
bool may_pass_clearly(const tally::Tally& part, const Rule& rule);

// Where the size of expected calls for another criterion, the `atol` of that tolerance. Zeros have no noise, and where
// elements are counted, small ones must not pass by an absolute tolerance.
std::optional<double> atol_for_size(const tally::Tally& tally, const Rule& rule);

// How far an error may exceed `rtol`: `atol`, read as a share of the data's size. The tally must have scores.
double usual_allowance(const tally::Tally& tally, const Rule& rule);
double allowance_of_lost_value(const tally::Tally& tally, const Rule& rule);

}  // namespace tolera
