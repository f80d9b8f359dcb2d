// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SIN_H_
#define TOLERA_ACLNNOP_ACLNN_SIN_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The sine of an angle in radians, of any size.
aclnnStatus aclnnSinGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor);
aclnnStatus aclnnSin(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// The sine of an angle in radians, of any size. The result replaces the first argument.
aclnnStatus aclnnInplaceSinGetWorkspaceSize(aclTensor* input, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceSin(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SIN_H_
