#pragma once

#include "ops/call.h"

namespace tolera::plan {

struct Inferred {
  ops::Types types;
  Dims shape;
};

// The dtypes of a call, and the shape of its first output. The outputs that it has are checked: dtypes first. One
// after the first may lack or add axes of size 1.
Inferred infer(const ops::Call& call);

}  // namespace tolera::plan
