// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LEAKY_RELU_H_
#define TOLERA_ACLNNOP_ACLNN_LEAKY_RELU_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// input where it is over 0, and elsewhere input * negative_slope.
aclnnStatus aclnnLeakyReluGetWorkspaceSize(const aclTensor* input, const aclScalar* negativeSlope, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLeakyRelu(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LEAKY_RELU_H_
