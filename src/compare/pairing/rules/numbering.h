// Numbers that no offset relates, as in ONNX's "onnx::MatMul_812", still have an order.
#pragma once

#include "compare/pairing/links.h"
#include "tolera/report.h"

namespace tolera::pairing {

// Pairs that break an order which the others keep depart. Numbers that are merely shuffled give a caveat.
std::vector<Caveat> check_numbering(Links& links);

}  // namespace tolera::pairing
