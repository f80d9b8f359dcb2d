// What a client program keeps around its calls.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnn/opdev/op_errno.h"
#include "aclnnop/aclnn_ops_math.h"

#define EXPECT_OK(call) EXPECT_EQ(call, 0) << ::tolera::test::recent_message()

namespace tolera::test {

using Shape = std::vector<int64_t>;
using Floats = std::vector<float>;
using Bytes = std::vector<uint8_t>;

inline std::string recent_message() {
  const char* const message = aclGetRecentErrMsg();
  return message != nullptr ? message : "(no message)";
}

// Whether the call failed with `expected` and left a message that contains `words`.
inline testing::AssertionResult refused(int status, int expected, const std::string& words) {
  const std::string message = recent_message();
  if (status == expected && message.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ", message: " << message;
}

// A block of device memory.
class Memory {
 public:
  template <class T>
  explicit Memory(const std::vector<T>& values) : size_(values.size() * sizeof(T)) {
    EXPECT_OK(aclrtMalloc(&data_, size_, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_OK(aclrtMemcpy(data_, size_, values.data(), size_, ACL_MEMCPY_HOST_TO_DEVICE));
  }
  ~Memory() { EXPECT_OK(aclrtFree(data_)); }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  void* data() const { return data_; }
  size_t size() const { return size_; }

  // Waits for no stream.
  template <class T = float>
  std::vector<T> read() const {
    std::vector<T> values(size_ / sizeof(T));
    EXPECT_OK(aclrtMemcpy(values.data(), size_, data_, size_, ACL_MEMCPY_DEVICE_TO_HOST));
    return values;
  }

 private:
  void* data_ = nullptr;
  size_t size_;
};

class Tensor {
 public:
  Tensor(void* data, const Shape& shape, aclDataType type = ACL_FLOAT, const Shape& strides = {}, int64_t offset = 0,
         aclFormat format = ACL_FORMAT_ND)
      : handle_(aclCreateTensor(shape.data(), shape.size(), type, strides.empty() ? nullptr : strides.data(), offset,
                                format, shape.data(), shape.size(), data)) {
    EXPECT_NE(handle_, nullptr) << recent_message();
  }
  ~Tensor() { EXPECT_OK(aclDestroyTensor(handle_)); }
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;

  operator aclTensor*() const { return handle_; }

 private:
  aclTensor* handle_;
};

// Both phases; the first status that is not success.
template <class PhaseOne, class PhaseTwo, class... Arguments>
aclnnStatus launch(aclrtStream stream, PhaseOne phase_one, PhaseTwo phase_two, const Arguments&... arguments) {
  uint64_t size = 1;
  aclOpExecutor* executor = nullptr;
  if (const aclnnStatus status = phase_one(arguments..., &size, &executor); status != ACLNN_SUCCESS) return status;
  EXPECT_EQ(size, 0U);
  const aclnnStatus status = phase_two(nullptr, size, executor, stream);
  if (status != ACLNN_SUCCESS) aclDestroyAclOpExecutor(executor);
  return status;
}

inline aclnnStatus synchronized(aclnnStatus status) { return status != 0 ? status : aclrtSynchronizeStream(nullptr); }

#define LAUNCH(stream, op, ...) ::tolera::test::launch(stream, aclnn##op##GetWorkspaceSize, aclnn##op, __VA_ARGS__)
// On the default stream, and waited for.
#define RUN(op, ...) ::tolera::test::synchronized(LAUNCH(nullptr, op, __VA_ARGS__))

class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    EXPECT_OK(aclInit(nullptr));
    EXPECT_OK(aclrtSetDevice(0));
    aclGetRecentErrMsg();
  }
  void TearDown() override {
    EXPECT_OK(aclrtResetDevice(0));
    EXPECT_OK(aclFinalize());
  }
};

}  // namespace tolera::test
