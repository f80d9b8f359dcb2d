// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_PERMUTE_H_
#define TOLERA_ACLNNOP_ACLNN_PERMUTE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// A copy whose axis i is axis dims[i] of input.
aclnnStatus aclnnPermuteGetWorkspaceSize(const aclTensor* input, const aclIntArray* dims, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnPermute(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_PERMUTE_H_
