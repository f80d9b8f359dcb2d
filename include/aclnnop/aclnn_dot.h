// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_DOT_H_
#define TOLERA_ACLNNOP_ACLNN_DOT_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// matmul of two vectors, or the product of two tensors of rank 0.
aclnnStatus aclnnDotGetWorkspaceSize(const aclTensor* input, const aclTensor* tensor, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnDot(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_DOT_H_
