// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_EQUAL_H_
#define TOLERA_ACLNNOP_ACLNN_EQUAL_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Whether the shapes are the same and all values are exactly equal. NaN equals nothing; -0 equals +0.
aclnnStatus aclnnEqualGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnEqual(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_EQUAL_H_
