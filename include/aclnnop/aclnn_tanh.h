// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_TANH_H_
#define TOLERA_ACLNNOP_ACLNN_TANH_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The hyperbolic tangent.
aclnnStatus aclnnTanhGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnTanh(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_TANH_H_
