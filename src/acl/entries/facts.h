// Entries and chips in words, for `tolera ops` and the reference page.
#pragma once

#include "render/operators.h"

namespace tolera::acl {

// Those of the definition, and then its entries and chips.
std::vector<render::Fact> facts_of(const ops::OpDef& op);

// By its own name or that of any of its entries. An unknown name is an error.
std::string describe_operator(std::string_view name);

}  // namespace tolera::acl
