// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_IS_INF_H_
#define TOLERA_ACLNNOP_ACLNN_IS_INF_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// True where x is infinite.
aclnnStatus aclnnIsInfGetWorkspaceSize(const aclTensor* x, const aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor);
aclnnStatus aclnnIsInf(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_IS_INF_H_
