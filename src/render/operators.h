// Operators' definitions in words, for `tolera ops` and the reference page.
#pragma once

#include <string>
#include <vector>

#include "ops/op_def.h"

namespace tolera::render {

// "is_close(self, other, rtol=1e-05, atol=1e-08, equal_nan=false) -> out"
std::string signature_of(const ops::OpDef& op);

// What stands in for a parameter that is not required: "1e-05", "false", "[]".
std::string default_of(const ops::Param& param);

struct Fact {
  std::string label;
  std::string text;
};
// Dtypes, and the choices of enums.
std::vector<Fact> facts_of(const ops::OpDef& op);

// A line for each operator.
std::string list_operators();

std::string describe_operator(const ops::OpDef& op, const std::vector<Fact>& facts);

}  // namespace tolera::render
