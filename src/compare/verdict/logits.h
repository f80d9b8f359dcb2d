// Two tensors of logits as the distributions that they stand for.
#pragma once

#include "compare/verdict/rows.h"
#include "tolera/report.h"

namespace tolera {

// A row that is no distribution, because of NaN or +Inf, makes the KL figures NaN. With `equal_nan`, a row that is
// none on either side is left out. Empty if no row is left.
std::optional<LogitFigures> measure_logits(const RowSources& sources, bool equal_nan);

}  // namespace tolera
