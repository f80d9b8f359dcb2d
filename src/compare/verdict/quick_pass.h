// A test that is sufficient for a pass with no criterion, or by the noise. It takes one read, and scores nothing.
#pragma once

#include "compare/verdict/criteria.h"
#include "compare/views/scan.h"
#include "tally/tally.h"

namespace tolera {

bool has_quick_pass(const Rule& rule, const CompareOptions& options);

// For such a rule, at least one element, and no mask. None means doubt, and not a failure. The tally is for a verdict
// alone.
std::optional<tally::Tally> quick_pass(const PairReaders& readers, const Rule& rule);
// Only a sample comes through the readers.
std::optional<tally::Tally> quick_pass(const GpuView& actual, const GpuView& expected, const PairReaders& readers,
                                       const Rule& rule);

}  // namespace tolera
