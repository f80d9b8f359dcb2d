// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_COS_H_
#define TOLERA_ACLNNOP_ACLNN_COS_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The cosine of an angle in radians, of any size.
aclnnStatus aclnnCosGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor);
aclnnStatus aclnnCos(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// The cosine of an angle in radians, of any size. The result replaces the first argument.
aclnnStatus aclnnInplaceCosGetWorkspaceSize(aclTensor* input, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceCos(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_COS_H_
