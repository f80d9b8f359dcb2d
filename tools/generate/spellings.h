// How each language spells a kind of parameter.
#pragma once

#include <string_view>

#include "ops/op_def.h"

namespace tolera::generate {

struct Spelling {
  std::string_view c;
  std::string_view cpp;
  std::string_view cpp_omittable;  // a type whose `{}` omits the argument
  std::string_view python;
};

Spelling spelling_of(ops::Param::Kind kind);

// Whether leaving it out passes nothing, as opposed to a default that the signature spells out.
bool is_omittable(const ops::Param& param);

}  // namespace tolera::generate
