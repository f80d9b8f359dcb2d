#pragma once

#include "compare/budget/tile.h"

namespace tolera {

// A result may be small because its terms cancel, and then has the noise of its larger neighbours. So this fills
// `variance` with the noise of an element's lines, or with its `own` if that is more. `levels` are the lines' mean
// squares of `own`. With `cancels`, whole lines are known to be small for that reason.
void share_noise(Tile& tile, const Lines& levels, bool cancels);

}  // namespace tolera
