// A strided view as runs of neighbouring bytes, in the order of the storage.
#pragma once

#include "tolera/view.h"

namespace tolera::formats {

// Reading through a gap of this size costs about as much as another system call.
inline constexpr int64_t kSmallGapBytes = 2048;

struct Runs {
  int64_t bytes = 0;    // of one run
  Dims counts;          // the axes that lead from run to run, innermost first
  Dims steps;           // in bytes
  Dims packed_strides;  // of the view once its runs lie end to end

  int64_t packed_bytes() const;
};

// Of a box with this extent.
Runs runs_of(const Dims& extent, const Layout& layout);

}  // namespace tolera::formats
