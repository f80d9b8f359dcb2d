// Where the operator tests run. A test program links `tolera_operator_tests` and defines device_under_test().
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "plan/backend.h"
#include "support/tensor.h"

namespace tolera::test {

class DeviceUnderTest {
 public:
  virtual ~DeviceUnderTest() = default;

  virtual const plan::Backend& backend() = 0;
  // Aligned to 16 bytes or more.
  virtual void* allocate(int64_t bytes) = 0;
  virtual void release(void* memory) = 0;
  virtual void upload(void* to, const void* from, int64_t bytes) = 0;
  // Waits for the work that the back end has begun.
  virtual void download(void* to, const void* from, int64_t bytes) = 0;

  // A slow device may ask the sweep for fewer and smaller random cases.
  virtual int random_cases() const { return 200; }
  virtual int64_t most_elements() const { return 600'000; }
};

// For back ends that work on ordinary memory.
class HostDevice : public DeviceUnderTest {
 public:
  explicit HostDevice(const plan::Backend& backend) : backend_(backend) {}

  const plan::Backend& backend() override { return backend_; }
  void* allocate(int64_t bytes) override;
  void release(void* memory) override;
  void upload(void* to, const void* from, int64_t bytes) override;
  void download(void* to, const void* from, int64_t bytes) override;

 private:
  const plan::Backend& backend_;
};

DeviceUnderTest& device_under_test();

// One per parameter of the operator. Giving a tensor twice runs in place.
using Argument = std::variant<std::monostate, Tensor*, Scalar, DType, Dims, std::vector<Tensor*>, std::string_view>;

// Uploads the tensors, runs the operator and downloads its outputs. Throws if it changed an input.
void run_op(const ops::OpDef& op, const std::vector<Argument>& arguments, const ops::Entry* entry = nullptr);

}  // namespace tolera::test
