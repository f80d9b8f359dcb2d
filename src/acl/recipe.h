// What phase one works out. It holds no address, so calls with the same layouts and values share one.
#pragma once

#include "acl/arguments.h"
#include "acl/executor.h"
#include "plan/plan.h"

namespace tolera::acl {

// The arguments of the C prototype, with their tensors looked up.
struct CallArguments {
  struct Found {
    const aclTensor* handle;
    std::shared_ptr<Tensor> object;
    int index;  // of its parameter in the prototype

    Found(const aclTensor* handle, int index) : handle(handle), index(index) {}
  };

  const EntryPoint& entry_point;
  std::span<const CArgument> given;
  SmallVector<Found, plan::kUsualTensors> tensors;  // with the members of lists, and without the null ones

  // Looks for nulls before anything else.
  CallArguments(const EntryPoint& entry_point, std::span<const CArgument> given);

 private:
  void add_list(const aclTensorList* handle, int index);
};

// Aligned to stay off the cache line of its reference count, which the caller writes while a stream reads the plan.
struct alignas(64) Recipe {
  // One for each tensor of the call.
  struct Role {
    Extent extent;
    bool is_input;
    bool is_output;
  };

  const EntryPoint* entry_point = nullptr;
  plan::Plan plan;
  int64_t workspace_bytes = 0;  // with what the device needs for itself
  SmallVector<Role, plan::kUsualTensors> roles;
  SmallVector<int, plan::kUsualTensors> role_of_slot;
};

// Checks and plans the call, unless a recent one was just like it.
std::shared_ptr<const Recipe> recipe_for(const CallArguments& call);

}  // namespace tolera::acl
