// The read of a pair that its rule needs.
#pragma once

#include "compare/run/pair_inputs.h"
#include "compare/verdict/passes.h"

namespace tolera {

// Over readers of one shape, which may hold a part of the tensors. Under a budget, it always scores.
tally::Tally first_pass(const PairReaders& readers, const Rule& rule, const CompareOptions& options,
                        const std::optional<Placement>& part = {});

// Over whole tensors of one shape, wherever they lie. A clear pass has no scores, nor has a quick one.
tally::Tally first_pass_of(OpenPair& open, const CompareOptions& options, const Progress& progress,
                           tally::Detail detail = tally::Detail::kFigures);

}  // namespace tolera
