// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ONES_H_
#define TOLERA_ACLNNOP_ACLNN_ONES_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Sets every element of self to 1.
aclnnStatus aclnnInplaceOneGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceOne(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ONES_H_
