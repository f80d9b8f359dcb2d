// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_EXPM1_H_
#define TOLERA_ACLNNOP_ACLNN_EXPM1_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// exp(input) - 1, accurate near 0.
aclnnStatus aclnnExpm1GetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor);
aclnnStatus aclnnExpm1(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_EXPM1_H_
