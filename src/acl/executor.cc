#include "acl/executor.h"

#include <fmt/ranges.h>

#include "acl/entries/entries.h"
#include "acl/recipe.h"
#include "core/log.h"
#include "runtime/context.h"
#include "runtime/memory.h"

namespace tolera::acl {
namespace {

// Where a tensor of the C prototype lies for the next run.
struct Binding {
  const aclTensor* handle;
  uint64_t move_count;
  void* base;
};

struct Executor {
  static constexpr std::string_view kNoun = "aclOpExecutor";
  std::shared_ptr<const Recipe> recipe;
  SmallVector<Binding, plan::kUsualTensors> bindings;  // one for each of the recipe's roles
  bool repeatable = false;
};

void follow_moved_tensors(Executor& executor) {
  for (Binding& binding : executor.bindings) {
    const auto tensor = Handles<Tensor>::find(binding.handle);
    if (!tensor || tensor->move_count == binding.move_count) continue;
    binding.base = tensor->base;
    binding.move_count = tensor->move_count;
  }
}

std::shared_ptr<Executor> executor_of(const aclOpExecutor* executor) {
  if (executor == nullptr) refuse(ACLNN_ERR_INNER_NULLPTR, "executor is null");
  return Handles<Executor>::get(executor, "executor");
}

enum class Counting { kInputs, kOutputs, kAll };

void move_tensor(aclOpExecutor* handle, Counting counting, size_t index, aclTensor* tensor, void* address) {
  if (tensor == nullptr) refuse(ACLNN_ERR_INNER_NULLPTR, "tensor is null");
  const auto object = Handles<Tensor>::get(tensor, "tensor");
  // Clients move a tensor this way before they have an executor, and ignore the status.
  if (handle == nullptr) object->base = address;
  const auto executor = executor_of(handle);

  const Recipe& recipe = *executor->recipe;
  SmallVector<int, plan::kUsualTensors> counted;
  for (int i = 0; i < recipe.roles.size(); ++i) {
    const bool has_role = counting == Counting::kInputs ? recipe.roles[i].is_input : recipe.roles[i].is_output;
    if (counting == Counting::kAll || has_role) counted.push_back(i);
  }
  if (index >= static_cast<size_t>(counted.size())) {
    fail(ErrorKind::kValue, "index is {}, but {} has only {} such tensors", index, recipe.entry_point->name(),
         counted.size());
  }
  const int role = counted[static_cast<int>(index)];
  Binding& chosen = executor->bindings[role];
  for (int other = 0; other < recipe.roles.size(); ++other) {
    if (chosen.handle == tensor || executor->bindings[other].handle != tensor) continue;
    fail(ErrorKind::kValue, "index {} is {} of {}, but the tensor is its {}", index, recipe.roles[role].extent.name,
         recipe.entry_point->name(), recipe.roles[other].extent.name);
  }
  chosen.base = object->base = address;
  if (chosen.handle == tensor) chosen.move_count = object->move_count;
}

}  // namespace

const CEntry& EntryPoint::entry() const {
  if (entry_ == nullptr) entry_ = &entries_of(*find_op(op_name_)).c_entries[index_];
  return *entry_;
}

void claim(std::string_view op, const Extent& extent, void* base) {
  if (extent.size == 0) return;
  if (base == nullptr) fail(ErrorKind::kNull, "{} has elements, but its data pointer is null", extent.name);
  if ((reinterpret_cast<uintptr_t>(base) & (size_of(real_dtype(extent.dtype)) - 1)) != 0) {
    fail(ErrorKind::kValue, "{} lies at {}, which is not aligned for {}", extent.name, base, extent.dtype);
  }
  const auto kind = runtime::check_access({op, extent.name}, base, extent.offset, extent.size, runtime::Use::kQueued);
  static std::atomic<bool> warned = false;
  if (!kind && !warned.exchange(true)) {
    TOLERA_LOG(kWarn, "{} ({}) is not from aclrtMalloc: it cannot be checked, and an NPU could not reach it",
               extent.name, base);
  }
}

aclnnStatus prepare(const EntryPoint& entry, std::span<const CArgument> arguments, uint64_t* workspace_size,
                    aclOpExecutor** executor) {
  const auto body = [&] {
    required(workspace_size, "workspaceSize");
    required(executor, "executor");
    const CallArguments call(entry, arguments);
    auto planned = std::make_shared<Executor>();
    planned->recipe = recipe_for(call);
    for (int role = 0; role < call.tensors.size(); ++role) {
      const Tensor& tensor = *call.tensors[role].object;
      // A null address may yet be replaced.
      if (tensor.base != nullptr) claim(entry.name(), planned->recipe->roles[role].extent, tensor.base);
      planned->bindings.push_back({call.tensors[role].handle, tensor.move_count, tensor.base});
    }
    *workspace_size = planned->recipe->workspace_bytes;
    *executor = static_cast<aclOpExecutor*>(Handles<Executor>::add(std::move(planned)));
  };
  return guard_aclnn(body, entry.name());
}

aclnnStatus enqueue(const EntryPoint& entry, void* workspace, uint64_t workspace_size, aclOpExecutor* handle,
                    aclrtStream stream) {
  const auto body = [&] {
    const auto executor = Handles<Executor>::get(handle, "executor");
    const Recipe& recipe = *executor->recipe;
    if (recipe.entry_point != &entry) {
      fail(ErrorKind::kValue, "executor comes from {}GetWorkspaceSize", recipe.entry_point->name());
    }
    const auto target = runtime::find_stream(stream);
    if (executor->repeatable) follow_moved_tensors(*executor);

    runtime::Launch launch{.plan = {executor->recipe, &recipe.plan}, .workspace = workspace};
    for (int slot = 0; slot < recipe.role_of_slot.size(); ++slot) {
      const Extent& extent = recipe.roles[recipe.role_of_slot[slot]].extent;
      void* const base = executor->bindings[recipe.role_of_slot[slot]].base;
      claim(entry.name(), extent, base);
      launch.addresses.push_back(extent.size != 0 ? static_cast<std::byte*>(base) + extent.offset : nullptr);
    }
    const int64_t needed = recipe.workspace_bytes;
    if (const uint64_t room = workspace != nullptr ? workspace_size : 0; room < static_cast<uint64_t>(needed)) {
      fail(ErrorKind::kValue, "workspace has {} bytes, but {} are needed", room, needed);
    }
    claim(entry.name(), {"workspace", DType::kU8, 0, needed}, workspace);
    TOLERA_LOG(kDebug, "{}(workspace={}, workspaceSize={}, executor={}, stream={}) on addresses {}", entry.name(),
               workspace, workspace_size, fmt::ptr(handle), stream, fmt::join(launch.addresses, ", "));

    // Only a call that succeeds spends its executor.
    if (!executor->repeatable) Handles<Executor>::take(handle, "executor");
    target->enqueue(std::move(launch));
  };
  return guard_aclnn(body, entry.name());
}

}  // namespace tolera::acl

using namespace tolera::acl;

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return guard_aclnn([&] { executor_of(executor)->repeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  return guard_aclnn([&] {
    executor_of(executor);
    Handles<Executor>::take(executor, "executor");
  });
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return guard_aclnn([&] { move_tensor(executor, Counting::kInputs, index, tensor, addr); });
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return guard_aclnn([&] { move_tensor(executor, Counting::kOutputs, index, tensor, addr); });
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return guard_aclnn([&] { move_tensor(executor, Counting::kAll, index, tensor, addr); });
}

aclnnStatus AclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return aclSetInputTensorAddr(executor, index, tensor, addr);
}

aclnnStatus AclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return aclSetOutputTensorAddr(executor, index, tensor, addr);
}

aclnnStatus AclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return aclSetTensorAddr(executor, index, tensor, addr);
}
