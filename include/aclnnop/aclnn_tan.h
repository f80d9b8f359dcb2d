// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_TAN_H_
#define TOLERA_ACLNNOP_ACLNN_TAN_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The tangent of an angle in radians, of any size.
aclnnStatus aclnnTanGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor);
aclnnStatus aclnnTan(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// The tangent of an angle in radians, of any size. The result replaces the first argument.
aclnnStatus aclnnInplaceTanGetWorkspaceSize(aclTensor* input, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceTan(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_TAN_H_
