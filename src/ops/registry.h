#pragma once

#include <string_view>
#include <vector>

#include "ops/op_def.h"

namespace tolera::ops {

// Family by family.
std::vector<const OpDef*> built_in_ops();

// The built-in operators, and then those registered since.
std::vector<const OpDef*> all_ops();

// Null when there is none.
const OpDef* find_op(std::string_view name);

// For a name that is known to be there. Unlike naming the definition, it compiles none of its rules again.
inline const OpDef& built_in_op(std::string_view name) { return *find_op(name); }

// The definition must outlive every use. A name that is taken is an error.
void register_op(const OpDef& op);

}  // namespace tolera::ops
