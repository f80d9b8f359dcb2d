// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_GT_TENSOR_H_
#define TOLERA_ACLNNOP_ACLNN_GT_TENSOR_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// True where self > other.
aclnnStatus aclnnGtTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGtTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// True where self > other. The result replaces the first argument.
aclnnStatus aclnnInplaceGtTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnInplaceGtTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_GT_TENSOR_H_
