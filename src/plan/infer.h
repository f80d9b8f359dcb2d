#pragma once

#include "ops/call.h"

namespace tolera::plan {

struct Inferred {
  ops::Types types;
  Dims shape;
};

// The dtypes and the output shape of a call. If the call has an output, it is checked against them: dtypes first.
Inferred infer(const ops::Call& call);

}  // namespace tolera::plan
