// The Ascend chip that tolera stands in for, which TOLERA_SOC names.
#pragma once

#include <string>

#include "ops/call.h"

namespace tolera::plan {

struct Chip {
  std::string name;
  ops::Chips family;
};

// It lives as long as the process. An unknown name is an error.
const Chip& current_chip();
void reread_chip();

// Refuses a call that the current chip refuses.
void require_chip_support(const ops::OpDef& op, std::span<const ops::Argument> arguments, const ops::Entry* entry);

}  // namespace tolera::plan
