// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_EXP2_H_
#define TOLERA_ACLNNOP_ACLNN_EXP2_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// 2 to the power input.
aclnnStatus aclnnExp2GetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnExp2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_EXP2_H_
