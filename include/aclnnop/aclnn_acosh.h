// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ACOSH_H_
#define TOLERA_ACLNNOP_ACLNN_ACOSH_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The inverse hyperbolic cosine; NaN below 1.
aclnnStatus aclnnAcoshGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor);
aclnnStatus aclnnAcosh(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ACOSH_H_
