#pragma once

#include <span>

#include "compare/pairing/pairing.h"
#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

// Advice on other options, under which the failures might pass.
void add_hints_on_options(const CompareOptions& options, const PairingOptions& pairing_options,
                          std::span<const Pair> pairs, bool is_replay, Report& report);

}  // namespace tolera
