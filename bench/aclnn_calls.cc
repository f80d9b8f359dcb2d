#include "aclnn_calls.h"

#include <acl/acl.h>
#include <aclnnop/aclnn_ops_math.h>

#include <map>
#include <memory>
#include <stdexcept>

namespace tolera::bench::aclnn {
namespace {

void check(int status) {
  if (status != ACL_SUCCESS) throw std::runtime_error(aclGetRecentErrMsg());
}

template <class T>
using Owned = std::unique_ptr<T, aclnnStatus (*)(const T*)>;

Owned<aclTensor> tensor(const View& view) {
  static const std::map<DType, aclDataType> kTypes = {
      {DType::kBool, ACL_BOOL}, {DType::kI8, ACL_INT8},   {DType::kU8, ACL_UINT8},
      {DType::kI32, ACL_INT32}, {DType::kI64, ACL_INT64}, {DType::kF16, ACL_FLOAT16},
      {DType::kBF16, ACL_BF16}, {DType::kF32, ACL_FLOAT}, {DType::kF64, ACL_DOUBLE}};
  return {aclCreateTensor(view.shape.data(), view.shape.size(), kTypes.at(view.dtype), view.strides.data(), 0,
                          ACL_FORMAT_ND, view.shape.data(), view.shape.size(), const_cast<void*>(view.data)),
          aclDestroyTensor};
}

// Device memory for a result of one element. On the CPU the host may read it.
template <class T>
T* result_slot() {
  static void* const memory = [] {
    void* address = nullptr;
    check(aclrtMalloc(&address, sizeof(T), ACL_MEM_MALLOC_NORMAL_ONLY));
    return address;
  }();
  return static_cast<T*>(memory);
}

template <class Prepare, class Launch, class... Arguments>
void call(Prepare prepare, Launch launch, Arguments... arguments) {
  uint64_t workspace = 0;
  aclOpExecutor* executor = nullptr;
  check(prepare(arguments..., &workspace, &executor));
  if (workspace != 0) throw std::runtime_error("the operator asks for a workspace");
  check(launch(nullptr, 0, executor, nullptr));
  check(aclrtSynchronizeStream(nullptr));
}

}  // namespace

void is_close(const View& self, const View& other, double rtol, double atol, const View& out) {
  call(aclnnIsCloseGetWorkspaceSize, aclnnIsClose, tensor(self).get(), tensor(other).get(), rtol, atol, true,
       tensor(out).get());
}

bool equal(const View& self, const View& other) {
  bool* const result = result_slot<bool>();
  call(aclnnEqualGetWorkspaceSize, aclnnEqual, tensor(self).get(), tensor(other).get(), tensor({result, {1}}).get());
  return *result;
}

float data_compare(const View& x1, const View& x2, double atol, double rtol) {
  auto* const result = result_slot<float>();
  call(aclnnDataCompareGetWorkspaceSize, aclnnDataCompare, tensor(x1).get(), tensor(x2).get(), atol, rtol,
       tensor({result, {1}}).get());
  return *result;
}

void sqrt(const View& self, const View& out) {
  call(aclnnSqrtGetWorkspaceSize, aclnnSqrt, tensor(self).get(), tensor(out).get());
}

void add(const View& self, const View& other, const View& out) {
  float one = 1;
  const Owned<aclScalar> alpha(aclCreateScalar(&one, ACL_FLOAT), aclDestroyScalar);
  call(aclnnAddGetWorkspaceSize, aclnnAdd, tensor(self).get(), tensor(other).get(), alpha.get(), tensor(out).get());
}

void lt(const View& self, const View& other, const View& out) {
  call(aclnnLtTensorGetWorkspaceSize, aclnnLtTensor, tensor(self).get(), tensor(other).get(), tensor(out).get());
}

float reduce_sum(const View& self) {
  auto* const result = result_slot<float>();
  const Owned<aclIntArray> all_axes(aclCreateIntArray(nullptr, 0), aclDestroyIntArray);
  call(aclnnReduceSumGetWorkspaceSize, aclnnReduceSum, tensor(self).get(), all_axes.get(), false, ACL_FLOAT,
       tensor({result, Dims{}}).get());
  return *result;
}

}  // namespace tolera::bench::aclnn
