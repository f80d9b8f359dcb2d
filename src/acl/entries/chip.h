// The Ascend chip that tolera stands in for, which TOLERA_SOC names.
#pragma once

#include <string>

#include "acl/entries/table.h"
#include "plan/binder.h"

namespace tolera::acl {

struct Chip {
  std::string name;
  Chips family;
};

// It lives as long as the process. An unknown name is an error.
const Chip& current_chip();
void reread_chip();

// Refuses a call that the current chip refuses.
void require_chip_support(const plan::Binder& bound);

// For the trace: where the current chip would leave its AI Core.
plan::Remark chip_fallback(const plan::Step& step);

}  // namespace tolera::acl
