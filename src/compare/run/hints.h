#pragma once

#include "tolera/options.h"
#include "tolera/report.h"

namespace tolera {

// Advice on other options, under which the failures might pass.
void add_hints_on_options(const CompareOptions& options, const PairingOptions& pairing_options, bool is_replay,
                          Report& report);

}  // namespace tolera
