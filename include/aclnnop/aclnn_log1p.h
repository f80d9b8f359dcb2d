// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LOG1P_H_
#define TOLERA_ACLNNOP_ACLNN_LOG1P_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// log(1 + input), accurate near 0.
aclnnStatus aclnnLog1pGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor);
aclnnStatus aclnnLog1p(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LOG1P_H_
