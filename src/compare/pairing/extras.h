// Tensors that lie in a model's file beside its state. An export of that state lacks them, which is no fault.
#pragma once

#include "compare/pairing/pairing.h"

namespace tolera {

// Drops those that have no partner, unless the other side has extras of the same kind. A hint names them.
void leave_out_extras(const TensorSet& actual, const TensorSet& expected, Pairing& pairing);

}  // namespace tolera
