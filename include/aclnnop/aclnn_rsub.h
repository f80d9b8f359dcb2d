// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_RSUB_H_
#define TOLERA_ACLNNOP_ACLNN_RSUB_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// other - alpha * input. Integers wrap.
aclnnStatus aclnnRsubsGetWorkspaceSize(const aclTensor* input, const aclScalar* other, const aclScalar* alpha,
                                       aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnRsubs(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_RSUB_H_
