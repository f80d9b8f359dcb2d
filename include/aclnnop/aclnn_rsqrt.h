// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_RSQRT_H_
#define TOLERA_ACLNNOP_ACLNN_RSQRT_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// 1 / sqrt(self). A zero gives the infinity of its sign.
aclnnStatus aclnnRsqrtGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor);
aclnnStatus aclnnRsqrt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// 1 / sqrt(self). A zero gives the infinity of its sign. The result replaces the first argument.
aclnnStatus aclnnInplaceRsqrtGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceRsqrt(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_RSQRT_H_
