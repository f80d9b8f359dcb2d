// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LOGICAL_OR_H_
#define TOLERA_ACLNNOP_ACLNN_LOGICAL_OR_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// True where either is nonzero. NaN is nonzero.
aclnnStatus aclnnLogicalOrGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLogicalOr(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// True where either is nonzero. NaN is nonzero. The result replaces the first argument.
aclnnStatus aclnnInplaceLogicalOrGetWorkspaceSize(aclTensor* self, const aclTensor* other, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor);
aclnnStatus aclnnInplaceLogicalOr(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LOGICAL_OR_H_
