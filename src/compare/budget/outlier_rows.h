// A few outputs of a model are thousands of times as large as the others, and GPTQ gives up the weights of their rows
// to keep them: it pushes most of the values to the ends of the grid.
#pragma once

#include "compare/budget/tile.h"

namespace tolera {

// Raises the noise of such rows to the error that they have throughout, and returns how many values they hold.
int64_t allow_outlier_rows(Tile& tile);

}  // namespace tolera
