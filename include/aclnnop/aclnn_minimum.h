// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_MINIMUM_H_
#define TOLERA_ACLNNOP_ACLNN_MINIMUM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The smaller of the two, or NaN if either is NaN.
aclnnStatus aclnnMinimumGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnMinimum(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_MINIMUM_H_
