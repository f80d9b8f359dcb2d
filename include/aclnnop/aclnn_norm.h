// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_NORM_H_
#define TOLERA_ACLNNOP_ACLNN_NORM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// sum(abs(input)^p)^(1 / p) along the axes, computed in f64. An infinite p gives the largest or the smallest size, and
// 0 counts what is not zero.
aclnnStatus aclnnNormGetWorkspaceSize(const aclTensor* input, const aclScalar* p, const aclIntArray* dim, bool keepdim,
                                      aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_NORM_H_
