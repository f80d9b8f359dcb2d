#include "support/device_under_test.h"

#include <cstring>
#include <map>
#include <memory>

namespace tolera::test {
namespace {

struct Release {
  void operator()(std::byte* memory) const { device_under_test().release(memory); }
};
using DeviceMemory = std::unique_ptr<std::byte, Release>;

DeviceMemory allocate(int64_t bytes) {
  return DeviceMemory(static_cast<std::byte*>(device_under_test().allocate(bytes)));
}

struct Describe {
  ops::Argument operator()(Tensor* tensor) const { return &tensor->layout(); }
  template <class Other>
  ops::Argument operator()(const Other& other) const {
    return other;
  }
};

}  // namespace

void* HostDevice::allocate(int64_t bytes) { return operator new(bytes); }
void HostDevice::release(void* memory) { operator delete(memory); }
void HostDevice::upload(void* to, const void* from, int64_t bytes) { std::memcpy(to, from, bytes); }
void HostDevice::download(void* to, const void* from, int64_t bytes) { std::memcpy(to, from, bytes); }

void run_op(const ops::OpDef& op, const std::vector<Argument>& arguments, const ops::Entry* entry) {
  std::vector<ops::Argument> described;
  described.reserve(arguments.size());
  for (const Argument& argument : arguments) described.push_back(std::visit(Describe(), argument));
  const plan::Plan plan = plan::make_plan(op, described, entry);

  DeviceUnderTest& device = device_under_test();
  std::map<Tensor*, DeviceMemory> copies;
  std::vector<void*> addresses;
  const Tensor* output = nullptr;
  for (int i = 0; i < op.params.size(); ++i) {
    if (!std::holds_alternative<Tensor*>(arguments[i])) continue;
    Tensor* const tensor = std::get<Tensor*>(arguments[i]);
    if (op.params[i].kind == ops::Param::Kind::kOutput) output = tensor;
    DeviceMemory& copy = copies[tensor];
    if (!copy) {
      copy = allocate(std::ssize(tensor->storage()));
      device.upload(copy.get(), tensor->storage().data(), std::ssize(tensor->storage()));
    }
    addresses.push_back(copy.get() + tensor->origin());
  }
  const DeviceMemory workspace = plan.workspace_bytes > 0 ? allocate(plan.workspace_bytes) : nullptr;
  plan::run(plan, {addresses, workspace.get()}, device.backend());

  for (const auto& [tensor, copy] : copies) {
    std::vector<std::byte> after(tensor->storage().size());
    device.download(after.data(), copy.get(), std::ssize(after));
    if (tensor == output) {
      tensor->storage().swap(after);
    } else if (std::memcmp(after.data(), tensor->storage().data(), after.size()) != 0) {
      refute("the input " + tensor->text() + " was changed");
    }
  }
}

}  // namespace tolera::test
