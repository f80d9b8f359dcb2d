// Operators' definitions in words, for `tolera ops` and the reference page.
#pragma once

#include <string>
#include <vector>

#include "ops/op_def.h"

namespace tolera::render {

// "is_close(self, other, rtol=1e-05, atol=1e-08, equal_nan=false) -> out"
std::string signature_of(const ops::OpDef& op);

// The default of a parameter that has one: "1e-05", "false", "[]".
std::string default_of(const ops::Param& param);

struct Fact {
  std::string label;
  std::string text;
};
// Dtypes, entries and chips.
std::vector<Fact> facts_of(const ops::OpDef& op);

// A line for each operator.
std::string list_operators();

// By its own name or that of any of its entries. An unknown name is an error.
std::string describe_operator(std::string_view name);

}  // namespace tolera::render
