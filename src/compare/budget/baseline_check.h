// A baseline excuses errors as large as its own, so it is not believed where it has a bug.
#pragma once

#include "compare/budget/tile.h"

namespace tolera {

struct BaselineCheck {
  int64_t ignored = 0;   // positions, whose `own` noise is now that of one rounding
  bool cancels = false;  // it shows that small lines lose their digits here, by cancelling or saturating
};

// It does not look at actual, so no error of actual can make it more lenient. The last two arguments are the rel_l2 of
// one rounding, and the epsilon that the baseline may have been computed with.
BaselineCheck check_baseline(Tile& tile, double one_rounding, double epsilon);

}  // namespace tolera
