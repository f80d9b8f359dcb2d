// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ABS_H_
#define TOLERA_ACLNNOP_ACLNN_ABS_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The absolute value. That of the lowest integer wraps to itself.
aclnnStatus aclnnAbsGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor);
aclnnStatus aclnnAbs(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ABS_H_
