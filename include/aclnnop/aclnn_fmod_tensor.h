// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_FMOD_TENSOR_H_
#define TOLERA_ACLNNOP_ACLNN_FMOD_TENSOR_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The remainder with the sign of input. That of an integer by 0 is 0.
aclnnStatus aclnnFmodTensorGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                            uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnFmodTensor(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_FMOD_TENSOR_H_
