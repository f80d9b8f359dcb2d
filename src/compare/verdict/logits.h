// Two tensors of logits as the distributions that they stand for.
#pragma once

#include "compare/views/rows.h"
#include "tolera/report.h"

namespace tolera {

// A row that is no distribution makes the KL figures NaN. It is left out instead if it is identical on both sides, and
// either all -Inf or `equal_nan` is set. Empty if no row is left.
std::optional<LogitFigures> measure_logits(const PairReaders& readers, bool equal_nan);

}  // namespace tolera
