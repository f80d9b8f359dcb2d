// The tensors of a pair, and its baseline, in one layout.
#pragma once

#include <span>

#include "compare/pairing/pairing.h"

namespace tolera {

// Actual and expected. Expected is the one that moves, unless it alone is encoded: that would break up its blocks.
std::pair<TensorSource, TensorSource> in_one_layout(const Pair& pair);

// For each pair, the tensor of the baseline that has the name and layout of its actual, or else those of its expected.
// Finding none at all is an error.
std::vector<std::optional<TensorSource>> pair_baselines(const TensorSet& baseline, const TensorSet& expected,
                                                        std::span<const Pair> pairs, const PairingOptions& options);

}  // namespace tolera
