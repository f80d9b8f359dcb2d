// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_RECIPROCAL_H_
#define TOLERA_ACLNNOP_ACLNN_RECIPROCAL_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// 1 / self. A zero gives the infinity of its sign.
aclnnStatus aclnnReciprocalGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor);
aclnnStatus aclnnReciprocal(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// 1 / self. A zero gives the infinity of its sign. The result replaces the first argument.
aclnnStatus aclnnInplaceReciprocalGetWorkspaceSize(const aclTensor* self, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor);
aclnnStatus aclnnInplaceReciprocal(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_RECIPROCAL_H_
