// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ROUND_H_
#define TOLERA_ACLNNOP_ACLNN_ROUND_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Scales by 10 to the power decimals, rounds to the nearest whole number with ties to even, and scales back. A float
// that the scaling would overflow stays as it is. Integers are rounded exactly, and wrap.
aclnnStatus aclnnRoundGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor);
aclnnStatus aclnnRound(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// Scales by 10 to the power decimals, rounds to the nearest whole number with ties to even, and scales back. A float
// that the scaling would overflow stays as it is. Integers are rounded exactly, and wrap.
aclnnStatus aclnnRoundDecimalsGetWorkspaceSize(const aclTensor* input, int64_t decimals, aclTensor* out,
                                               uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnRoundDecimals(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ROUND_H_
