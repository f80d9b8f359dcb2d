// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SIGN_H_
#define TOLERA_ACLNNOP_ACLNN_SIGN_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// -1, 0 or 1. NaN stays NaN as in NumPy, where PyTorch gives 0.
aclnnStatus aclnnSignGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnSign(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SIGN_H_
