// What a run does about quantised weights: it has them decoded, and names the faults of their parts.
#pragma once

#include "compare/derive/quantised/decode_sets.h"
#include "compare/pairing/pairing.h"

namespace tolera {

DecodedSets decode_sides(const TensorSet& actual, const TensorSet& expected, const std::optional<TensorSet>& baseline,
                         const PairingOptions& options);

// Such a pair has no values to compare.
bool has_faulty_side(const Pair& pair);

// Fails the report of a pair whose parts are at fault, and says why.
void record_fault(const Pair& pair, TensorReport& report);

}  // namespace tolera
