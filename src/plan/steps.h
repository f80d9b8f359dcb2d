// The pieces that plans are built from.
#pragma once

#include "plan/plan.h"
#include "plan/workspace.h"

namespace tolera::plan {

// Where a tensor lies while a plan runs.
struct Location {
  Place place = Place::kWorkspace;
  int slot = 0;
  int64_t offset = 0;
  std::string_view name;  // for messages, if it has one of its own
};

Operand constant_operand(const Number& value, DType dtype, int rank);

// Appends the steps of `part`, whose slots are found at `locations`. Its temporaries borrow room from `workspace`.
void append(Plan& plan, Plan part, std::span<const Location> locations, WorkspaceLayout& workspace);

// Lists the steps of an operator that lowers itself.
void lower(const ops::Call& call, const ops::Types& types, Plan& plan);

}  // namespace tolera::plan
