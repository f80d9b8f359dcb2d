// Generated from the definitions in src/ops by `make generate`. Do not edit.
#include "acl/executor.h"
#include "aclnnop/aclnn_ops_math.h"

using namespace tolera::acl;

constinit const EntryPoint kIsClose("aclnnIsClose", "is_close", 0);

aclnnStatus aclnnIsCloseGetWorkspaceSize(const aclTensor* self, const aclTensor* other, double rtol, double atol,
                                         bool equalNan, aclTensor* out, uint64_t* workspaceSize,
                                         aclOpExecutor** executor) {
  return prepare(kIsClose, {self, other, rtol, atol, equalNan, out}, workspaceSize, executor);
}

aclnnStatus aclnnIsClose(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kIsClose, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kEqual("aclnnEqual", "equal", 0);

aclnnStatus aclnnEqualGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kEqual, {self, other, out}, workspaceSize, executor);
}

aclnnStatus aclnnEqual(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kEqual, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kDataCompare("aclnnDataCompare", "data_compare", 0);

aclnnStatus aclnnDataCompareGetWorkspaceSize(const aclTensor* x1, const aclTensor* x2, double atol, double rtol,
                                             const aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kDataCompare, {x1, x2, atol, rtol, out}, workspaceSize, executor);
}

aclnnStatus aclnnDataCompare(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kDataCompare, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kSqrt("aclnnSqrt", "sqrt", 0);

aclnnStatus aclnnSqrtGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kSqrt, {self, out}, workspaceSize, executor);
}

aclnnStatus aclnnSqrt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kSqrt, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceSqrt("aclnnInplaceSqrt", "sqrt", 1);

aclnnStatus aclnnInplaceSqrtGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kInplaceSqrt, {self}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceSqrt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceSqrt, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kCast("aclnnCast", "cast", 0);

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, aclDataType dtype, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor) {
  return prepare(kCast, {self, dtype, out}, workspaceSize, executor);
}

aclnnStatus aclnnCast(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kCast, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kInplaceCopy("aclnnInplaceCopy", "copy", 0);

aclnnStatus aclnnInplaceCopyGetWorkspaceSize(aclTensor* self, const aclTensor* src, uint64_t* workspaceSize,
                                             aclOpExecutor** executor) {
  return prepare(kInplaceCopy, {self, src}, workspaceSize, executor);
}

aclnnStatus aclnnInplaceCopy(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kInplaceCopy, workspace, workspaceSize, executor, stream);
}

constinit const EntryPoint kExpand("aclnnExpand", "expand", 0);

aclnnStatus aclnnExpandGetWorkspaceSize(const aclTensor* self, const aclIntArray* size, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor) {
  return prepare(kExpand, {self, size, out}, workspaceSize, executor);
}

aclnnStatus aclnnExpand(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
  return enqueue(kExpand, workspace, workspaceSize, executor, stream);
}
