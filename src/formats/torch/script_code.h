// The calls in TorchScript code, with those of their arguments that are literals.
#pragma once

#include <deque>

#include "formats/settings/graph.h"

namespace tolera::formats {

// `code` is a class or a function as torch.jit.save prints it, one statement a line. The literals of a statement that
// lie in no call belong to a node that is named as its target. Each name starts with `prefix`.
std::deque<WiredNode> nodes_of_script(std::string_view code, const std::string& prefix, GraphBudget& budget);

}  // namespace tolera::formats
