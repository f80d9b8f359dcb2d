// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_EXP_H_
#define TOLERA_ACLNNOP_ACLNN_EXP_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// e to the power input.
aclnnStatus aclnnExpGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor);
aclnnStatus aclnnExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// e to the power input. The result replaces the first argument.
aclnnStatus aclnnInplaceExpGetWorkspaceSize(aclTensor* input, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceExp(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_EXP_H_
