#pragma once

#include "compare/budget/error_budget.h"

namespace tolera {

// A result may be small because its terms cancel, and then has the noise of its larger neighbours. So each element is
// given the noise of its lines, if that is more than its own. With `cancels`, whole lines are known to be small for
// that reason.
Estimate share_noise(const Tile& tile, double allowance, bool cancels);

}  // namespace tolera
