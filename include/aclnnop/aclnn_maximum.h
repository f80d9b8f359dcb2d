// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_MAXIMUM_H_
#define TOLERA_ACLNNOP_ACLNN_MAXIMUM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The larger of the two, or NaN if either is NaN.
aclnnStatus aclnnMaximumGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnMaximum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_MAXIMUM_H_
