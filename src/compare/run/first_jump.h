// The tensor at which to start looking for a fault.
#pragma once

#include "compare/run/order.h"
#include "compare/views/rows.h"

namespace tolera {

// `worst_index` is a position whose row the sample must include.
RowErrors measure_row_errors(const PairReaders& readers, const Dims& worst_index);

// Under the noise rule, the first tensor that fails. Otherwise the one at which the error rises most sharply above
// that of the failing tensors before it.
std::optional<std::string> find_first_jump(std::span<const TensorReport> tensors, const Sequence& sequence);

}  // namespace tolera
