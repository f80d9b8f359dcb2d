// The comparison of one pair of tensors.
#pragma once

#include "compare/run/pair_inputs.h"
#include "tally/tally.h"

namespace tolera {

// Only the first pass counts as progress; any other reports 0 elements.
TensorReport compare_tensor(const PairInputs& inputs, const CompareOptions& options, const Progress& progress = {});

// None unless it passes. Then the verdict and the caveats are those of compare_tensor, but not the figures.
std::optional<TensorReport> pass_without_figures(const PairInputs& inputs, const CompareOptions& options,
                                                 const Progress& progress);

// For a pair that stands alone, with no baseline and no mask. The report has the name of `actual`.
TensorReport compare_tensor(const TensorSource& actual, const TensorSource& expected, const CompareOptions& options,
                            const Progress& progress = {});

// The same, given the tally of a first pass that was made in parts, by other machines. Without a tally the shapes
// must differ. Of stand-ins, the report leaves out what only their values could tell.
TensorReport report_tensor(const PairInputs& inputs, const CompareOptions& options,
                           const std::optional<tally::Tally>& tally, const Progress& progress = {});

}  // namespace tolera
