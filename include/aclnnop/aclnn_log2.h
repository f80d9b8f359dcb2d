// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LOG2_H_
#define TOLERA_ACLNNOP_ACLNN_LOG2_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The logarithm to base 2.
aclnnStatus aclnnLog2GetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnLog2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LOG2_H_
