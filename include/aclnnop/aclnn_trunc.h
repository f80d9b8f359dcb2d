// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_TRUNC_H_
#define TOLERA_ACLNNOP_ACLNN_TRUNC_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Rounds toward 0.
aclnnStatus aclnnTruncGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor);
aclnnStatus aclnnTrunc(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_TRUNC_H_
