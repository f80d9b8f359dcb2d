#pragma once

#include <span>

#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

// Points to `any_layout`, if tensors that were paired by content fail by a pattern that it undoes.
std::optional<std::string> layout_hint(std::span<const TensorReport> tensors, const PairingOptions& options);

}  // namespace tolera
