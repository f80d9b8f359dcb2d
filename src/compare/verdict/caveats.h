// What makes a pass prove less than it seems to. other_contents.h has the caveats on what is no tensor.
#pragma once

#include <span>

#include "compare/verdict/criteria.h"
#include "compare/views/scan.h"
#include "tally/tally.h"

namespace tolera {

// These append to the caveats of a tensor. The first is for one that has passed.
void add_caveats_of_figures(const tally::Tally& tally, const Rule& rule, const CompareOptions& options,
                            TensorReport& report);
void add_caveats_of_scores(const tally::Tally& tally, const Rule& rule, TensorReport& report);
// These read the tensors again, which is of use only if the tally `needs_values`.
void add_caveats_of_values(const tally::Tally& tally, const Rule& rule, const PairReaders& readers,
                           TensorReport& report);
bool needs_values(const tally::Tally& tally, const Rule& rule);

// Those that show only beside the other tensors. Appends to the tensors' caveats, and returns those on the whole run.
std::vector<Caveat> add_caveats_of_run(std::span<TensorReport> tensors, std::optional<DType> computed_in);

}  // namespace tolera
