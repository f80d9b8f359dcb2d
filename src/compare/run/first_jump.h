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

// Whether the criterion has allowed for the error that a tensor was handed, as a baseline does.
bool allows_for_earlier_steps(const TensorReport& tensor);

// Whether a failure has a modest error and no pattern, as rounding gives in a chain of steps or an ill-conditioned one.
bool may_be_rounding(const TensorReport& tensor);

}  // namespace tolera
