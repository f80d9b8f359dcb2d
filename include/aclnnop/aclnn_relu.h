// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_RELU_H_
#define TOLERA_ACLNNOP_ACLNN_RELU_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The larger of input and 0. NaN stays NaN.
aclnnStatus aclnnReluGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnRelu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_RELU_H_
