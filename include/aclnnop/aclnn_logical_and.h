// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LOGICAL_AND_H_
#define TOLERA_ACLNNOP_ACLNN_LOGICAL_AND_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// True where both are nonzero. NaN is nonzero.
aclnnStatus aclnnLogicalAndGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLogicalAnd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// True where both are nonzero. NaN is nonzero. The result replaces the first argument.
aclnnStatus aclnnInplaceLogicalAndGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor);
aclnnStatus aclnnInplaceLogicalAnd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LOGICAL_AND_H_
