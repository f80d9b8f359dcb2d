// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_NE_TENSOR_H_
#define TOLERA_ACLNNOP_ACLNN_NE_TENSOR_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// True where self != other, so also where either is NaN.
aclnnStatus aclnnNeTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnNeTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// True where self != other, so also where either is NaN. The result replaces the first argument.
aclnnStatus aclnnInplaceNeTensorGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor);
aclnnStatus aclnnInplaceNeTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_NE_TENSOR_H_
