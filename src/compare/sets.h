// The report on two whole collections of tensors, made in this process.
#pragma once

#include "compare/comparison.h"

namespace tolera {

Report compare_sets(const TensorSet& actual, const TensorSet& expected, const CompareOptions& options,
                    const PairingOptions& pairing_options = {}, const ProgressCallback& progress = {},
                    const FurtherSets& further = {});

}  // namespace tolera
