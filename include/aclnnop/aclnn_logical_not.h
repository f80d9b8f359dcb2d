// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LOGICAL_NOT_H_
#define TOLERA_ACLNNOP_ACLNN_LOGICAL_NOT_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// True where self is zero.
aclnnStatus aclnnLogicalNotGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor);
aclnnStatus aclnnLogicalNot(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// True where self is zero. The result replaces the first argument.
aclnnStatus aclnnInplaceLogicalNotGetWorkspaceSize(aclTensor* self, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceLogicalNot(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LOGICAL_NOT_H_
