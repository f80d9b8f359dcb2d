// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SLOGDET_H_
#define TOLERA_ACLNNOP_ACLNN_SLOGDET_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The sign of each determinant and the logarithm of its size, computed in f64. A matrix is singular, and gives 0 and
// -Inf, if a pivot is no larger than the rounding error that made it.
aclnnStatus aclnnSlogdetGetWorkspaceSize(const aclTensor* input, aclTensor* sign, aclTensor* logabsdet,
                                         uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnSlogdet(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SLOGDET_H_
