#include "acl/executor.h"

#include <fmt/ranges.h>

#include "acl/arguments.h"
#include "acl/dtypes.h"
#include "core/layout.h"
#include "core/log.h"
#include "ops/registry.h"
#include "plan/chip.h"
#include "plan/trace.h"
#include "runtime/context.h"
#include "runtime/memory.h"

namespace tolera::acl {
namespace {

using Kind = ops::Param::Kind;

// A tensor of the C prototype.
struct Binding {
  const aclTensor* handle;
  uint64_t move_count;
  void* base;
  Extent extent;
  bool is_input;
  bool is_output;
};

struct Executor {
  static constexpr std::string_view kNoun = "aclOpExecutor";
  const EntryPoint* entry_point = nullptr;
  plan::Plan plan;
  FixedList<Binding, runtime::kMaxTensors> bindings;
  FixedList<int, runtime::kMaxTensors> binding_of_slot;
  bool repeatable = false;
};

bool is_null(const CArgument& argument) {
  return std::visit(
      []<class T>(T value) {
        if constexpr (std::is_pointer_v<T>) return value == nullptr;
        return false;
      },
      argument);
}

ops::Argument to_argument(const CArgument& argument, std::string_view name) {
  if (const auto* scalar = std::get_if<const aclScalar*>(&argument)) {
    return Handles<ScalarObject>::get(*scalar, name)->scalar;
  }
  if (const auto* ints = std::get_if<const aclIntArray*>(&argument)) {
    return Dims(Handles<IntArray>::get(*ints, name)->values);
  }
  if (const auto* type = std::get_if<aclDataType>(&argument)) return to_dtype(*type, name);
  if (const auto* flag = std::get_if<bool>(&argument)) return Scalar(*flag);
  return Scalar(std::get<double>(argument));
}

// For a layout that a plan has accepted.
Extent extent_of(const Tensor& tensor, std::string_view name) {
  Extent extent{name, tensor.layout.dtype, 0, checked_byte_range(tensor.layout)->end};
  int64_t end = 0;
  if (__builtin_mul_overflow(tensor.offset, size_of(extent.dtype), &extent.offset) ||
      __builtin_add_overflow(extent.offset, extent.size, &end)) {
    fail(ErrorKind::kValue, "{} has offset {}, whose reach in {} overflows 64 bits", name, tensor.offset, extent.dtype);
  }
  return extent;
}

void plan_call(Executor& executor, const CArgument* given) {
  const ops::OpDef& op = executor.entry_point->op();
  const ops::Entry& entry = executor.entry_point->entry();
  const bool in_place = (entry.quirks & ops::kInPlace) != 0;
  const auto is_given = [&](const ops::Param& param) { return !in_place || param.kind != Kind::kOutput; };

  const CArgument* next = given;
  for (const ops::Param& param : op.params) {
    if (is_given(param) && is_null(*next++)) fail(ErrorKind::kNull, "{} is null", param.name);
  }

  std::array<ops::Argument, ops::kMaxParams> storage;
  const std::span<ops::Argument> arguments(storage.data(), op.params.size());
  std::array<std::shared_ptr<Tensor>, runtime::kMaxTensors> tensors;
  for (int i = 0; i < op.params.size(); ++i) {
    const ops::Param& param = op.params[i];
    if (!is_given(param)) {
      arguments[i] = arguments[0];
      executor.binding_of_slot.push_back(0);
    } else if (const auto* handle = std::get_if<const aclTensor*>(given++)) {
      const int index = executor.bindings.size();
      const Tensor& tensor = *(tensors[index] = Handles<Tensor>::get(*handle, param.name));
      to_dtype(tensor.type, param.name);
      require_plain_format(tensor.format, param.name);
      arguments[i] = &tensor.layout;
      const bool is_output = param.kind == Kind::kOutput || (in_place && i == 0);
      executor.bindings.push_back(
          {*handle, tensor.move_count, tensor.base, {param.name}, !is_output || i == 0, is_output});
      executor.binding_of_slot.push_back(index);
    } else {
      arguments[i] = to_argument(given[-1], param.name);
    }
  }
  TOLERA_LOG(kDebug, "{}GetWorkspaceSize({})", entry.name, plan::describe_arguments(op, arguments));

  plan::require_chip_support(op, arguments, &entry);
  executor.plan = plan::make_plan(op, arguments, &entry, kMaxCRank);
  for (int i = 0; i < executor.bindings.size(); ++i) {
    Binding& binding = executor.bindings[i];
    binding.extent = extent_of(*tensors[i], binding.extent.name);
    // A null address may yet be replaced.
    if (binding.base != nullptr) claim(binding.extent, binding.base);
  }
}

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

  FixedList<Binding*, runtime::kMaxTensors> counted;
  for (Binding& binding : executor->bindings) {
    const bool counts =
        counting == Counting::kAll || (counting == Counting::kInputs ? binding.is_input : binding.is_output);
    if (counts) counted.push_back(&binding);
  }
  if (index >= static_cast<size_t>(counted.size())) {
    fail(ErrorKind::kValue, "index is {}, but {} has only {} such tensors", index, executor->entry_point->name(),
         counted.size());
  }
  Binding& chosen = *counted[static_cast<int>(index)];
  for (const Binding& other : executor->bindings) {
    if (chosen.handle == tensor || other.handle != tensor) continue;
    fail(ErrorKind::kValue, "index {} is {} of {}, but the tensor is its {}", index, chosen.extent.name,
         executor->entry_point->name(), other.extent.name);
  }
  chosen.base = object->base = address;
  if (chosen.handle == tensor) chosen.move_count = object->move_count;
}

}  // namespace

const ops::OpDef& EntryPoint::op() const {
  if (op_ == nullptr) op_ = ops::find_op(op_name_);
  return *op_;
}

std::shared_ptr<const void> claim(const Extent& extent, void* base) {
  if (extent.size == 0) return nullptr;
  if (base == nullptr) fail(ErrorKind::kNull, "{} has elements, but its data pointer is null", extent.name);
  if (reinterpret_cast<uintptr_t>(base) % size_of(real_dtype(extent.dtype)) != 0) {
    fail(ErrorKind::kValue, "{} lies at {}, which is not aligned for {}", extent.name, base, extent.dtype);
  }
  auto block = runtime::block_for(extent.name, base, extent.offset, extent.size);
  static std::atomic<bool> warned = false;
  if (!block && !warned.exchange(true)) {
    TOLERA_LOG(kWarn, "{} ({}) is not from aclrtMalloc: it cannot be checked, and an NPU could not reach it",
               extent.name, base);
  }
  return block;
}

aclnnStatus prepare(const EntryPoint& entry, std::initializer_list<CArgument> arguments, uint64_t* workspace_size,
                    aclOpExecutor** executor) noexcept {
  const auto body = [&] {
    required(workspace_size, "workspaceSize");
    required(executor, "executor");
    auto planned = std::make_shared<Executor>();
    planned->entry_point = &entry;
    plan_call(*planned, arguments.begin());
    *workspace_size = planned->plan.workspace_bytes;
    *executor = static_cast<aclOpExecutor*>(Handles<Executor>::add(std::move(planned)));
  };
  return guard_aclnn(body, entry.name());
}

aclnnStatus enqueue(const EntryPoint& entry, void* workspace, uint64_t workspace_size, aclOpExecutor* handle,
                    aclrtStream stream) noexcept {
  const auto body = [&] {
    auto executor = Handles<Executor>::get(handle, "executor");
    if (executor->entry_point != &entry) {
      fail(ErrorKind::kValue, "executor comes from {}GetWorkspaceSize", executor->entry_point->name());
    }
    const auto target = runtime::find_stream(stream);
    if (executor->repeatable) follow_moved_tensors(*executor);

    runtime::Launch launch{.workspace = workspace};
    runtime::Owners owners;
    for (int slot = 0; slot < executor->binding_of_slot.size(); ++slot) {
      const Binding& binding = executor->bindings[executor->binding_of_slot[slot]];
      owners[slot] = claim(binding.extent, binding.base);
      if (binding.extent.size != 0)
        launch.addresses[slot] = static_cast<std::byte*>(binding.base) + binding.extent.offset;
    }
    const int64_t needed = executor->plan.workspace_bytes;
    if (const uint64_t room = workspace != nullptr ? workspace_size : 0; room < static_cast<uint64_t>(needed)) {
      fail(ErrorKind::kValue, "workspace has {} bytes, but {} are needed", room, needed);
    }
    owners.back() = claim({"workspace", DType::kU8, 0, needed}, workspace);
    TOLERA_LOG(kDebug, "{}(workspace={}, workspaceSize={}, executor={}, stream={}) on addresses {}", entry.name(),
               workspace, workspace_size, fmt::ptr(handle), stream,
               fmt::join(std::span(launch.addresses).first(executor->binding_of_slot.size()), ", "));

    // Only a call that succeeds spends its executor.
    if (!executor->repeatable) Handles<Executor>::take(handle, "executor");
    const plan::Plan* const plan = &executor->plan;
    launch.plan = {std::move(executor), plan};
    target->enqueue(std::move(launch), std::move(owners));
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
