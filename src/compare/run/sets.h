// The report on two whole collections of tensors, made in this process.
#pragma once

#include "compare/run/comparison.h"
#include "compare/views/scan.h"

namespace tolera {

Report compare_sets(const TensorSet& actual, const TensorSet& expected, const CompareOptions& options,
                    const PairingOptions& pairing_options = {}, const ProgressCallback& progress = {},
                    const FurtherSets& further = {});
// The same, in less memory: once quantised weights are decoded, it lets go of the list of their parts.
Report compare_sets(TensorSet&& actual, TensorSet&& expected, const CompareOptions& options,
                    const PairingOptions& pairing_options = {}, const ProgressCallback& progress = {},
                    const FurtherSets& further = {});

// For a caller that shows only the caveats and hints of a pass. None unless every element agrees and the whole passes.
std::optional<Report> pass_without_figures(const TensorSet& actual, const TensorSet& expected,
                                           const CompareOptions& options, const PairingOptions& pairing_options,
                                           const Progress& progress, const FurtherSets& further = {});

}  // namespace tolera
