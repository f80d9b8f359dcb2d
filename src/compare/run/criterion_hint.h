#pragma once

#include <span>

#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

// Advice on another criterion, where the failures may be the fault of the chosen one.
std::optional<std::string> criterion_hint(std::span<const TensorReport> tensors, const CompareOptions& options,
                                          bool is_replay);

}  // namespace tolera
