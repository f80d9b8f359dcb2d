// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ZERO_H_
#define TOLERA_ACLNNOP_ACLNN_ZERO_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Sets every element of self to 0.
aclnnStatus aclnnInplaceZeroGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceZero(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ZERO_H_
