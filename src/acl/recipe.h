// What phase one works out. It holds no address, so calls with the same layouts and values share one.
#pragma once

#include "acl/arguments.h"
#include "acl/executor.h"

namespace tolera::acl {

// The arguments of the C prototype, with their handles looked up.
struct CallArguments {
  const EntryPoint& entry_point;
  std::span<const CArgument> given;
  FixedList<std::shared_ptr<Tensor>, runtime::kMaxTensors> tensors;

  // Looks for nulls before anything else.
  CallArguments(const EntryPoint& entry_point, std::span<const CArgument> given);
};

// Aligned to stay off the cache line of its reference count, which the caller writes while a stream reads the plan.
struct alignas(64) Recipe {
  // One for each tensor of the C prototype.
  struct Role {
    Extent extent;
    bool is_input;
    bool is_output;
  };

  const EntryPoint* entry_point = nullptr;
  plan::Plan plan;
  FixedList<Role, runtime::kMaxTensors> roles;
  FixedList<int, runtime::kMaxTensors> role_of_slot;
};

// Checks and plans the call, unless a recent one was just like it.
std::shared_ptr<const Recipe> recipe_for(const CallArguments& call);

}  // namespace tolera::acl
