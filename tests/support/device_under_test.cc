#include "support/device_under_test.h"

#include <cstring>
#include <map>
#include <memory>
#include <set>

#include "plan/binder.h"

namespace tolera::test {
namespace {

struct Release {
  void operator()(std::byte* memory) const { device_under_test().release(memory); }
};
using DeviceMemory = std::unique_ptr<std::byte, Release>;

DeviceMemory allocate(int64_t bytes) {
  return DeviceMemory(static_cast<std::byte*>(device_under_test().allocate(bytes)));
}

// Each tensor's tag is its place in `tensors`.
struct Bind {
  plan::Binder& call;
  int position;
  std::vector<Tensor*>& tensors;

  void operator()(Tensor* tensor) const {
    call.set_tensor(position, tensor->layout(), nullptr, static_cast<int>(tensors.size()));
    tensors.push_back(tensor);
  }
  void operator()(const std::vector<Tensor*>& list) const {
    call.set(position, ops::TensorList());
    for (Tensor* tensor : list) (*this)(tensor);
  }
  template <class Other>
  void operator()(const Other& other) const {
    call.set(position, other);
  }
};

}  // namespace

void* HostDevice::allocate(int64_t bytes) { return operator new(bytes); }
void HostDevice::release(void* memory) { operator delete(memory); }
void HostDevice::upload(void* to, const void* from, int64_t bytes) { std::memcpy(to, from, bytes); }
void HostDevice::download(void* to, const void* from, int64_t bytes) { std::memcpy(to, from, bytes); }

void run_op(const ops::OpDef& op, const std::vector<Argument>& arguments, const ops::Entry* entry) {
  DeviceUnderTest& device = device_under_test();
  plan::Binder call(op, entry);
  std::vector<Tensor*> tensors;
  for (int i = 0; i < op.params.size(); ++i) std::visit(Bind{call, i, tensors}, arguments.at(i));
  const plan::Plan plan = call.plan(device.backend());

  std::map<Tensor*, DeviceMemory> copies;
  std::vector<void*> addresses;
  std::set<const Tensor*> outputs;
  for (const plan::Binder::Tensor& bound : call.tensors()) {
    Tensor* const tensor = tensors[bound.tag];
    if (op.params[bound.position].is_output()) outputs.insert(tensor);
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
    if (outputs.contains(tensor)) {
      tensor->storage().swap(after);
    } else if (std::memcmp(after.data(), tensor->storage().data(), after.size()) != 0) {
      refute("the input " + tensor->text() + " was changed");
    }
  }
}

}  // namespace tolera::test
