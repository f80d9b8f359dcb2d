// The operations of an exported program, with those of their arguments that are plain values.
#pragma once

#include "formats/settings/graph.h"

namespace tolera::formats {

// The names of the nodes get `prefix` in front.
void list_export_graph(std::string_view json, const std::string& prefix, GraphBudget& budget, Listing& listing);

}  // namespace tolera::formats
