// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_HEAVISIDE_H_
#define TOLERA_ACLNNOP_ACLNN_HEAVISIDE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// 0 where input is negative, 1 where it is positive, and values, in the dtype of input, where it is 0. NaN stays NaN as
// in NumPy, where PyTorch gives 0.
aclnnStatus aclnnHeavisideGetWorkspaceSize(const aclTensor* input, const aclTensor* values, aclTensor* out,
                                           uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnHeaviside(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_HEAVISIDE_H_
