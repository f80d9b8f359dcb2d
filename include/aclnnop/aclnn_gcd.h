// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_GCD_H_
#define TOLERA_ACLNNOP_ACLNN_GCD_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The greatest common divisor, which is never negative unless it wraps. gcd(0, n) is abs(n).
aclnnStatus aclnnGcdGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGcd(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_GCD_H_
