// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_GROUP_NORM_H_
#define TOLERA_ACLNNOP_ACLNN_GROUP_NORM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// Normalises each group of neighbouring channels of x [n, c, ...], which has hw elements for each channel. gamma and
// beta are [c]; mean and rstd are [n, groups]. gamma may be null. beta may be null. mean may be null. rstd may be null.
aclnnStatus aclnnGroupNormGetWorkspaceSize(const aclTensor* x, const aclTensor* gamma, const aclTensor* beta, int64_t n,
                                           int64_t c, int64_t hw, int64_t groups, double epsilon, aclTensor* out,
                                           aclTensor* mean, aclTensor* rstd, uint64_t* workspaceSize,
                                           aclOpExecutor** executor);
aclnnStatus aclnnGroupNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_GROUP_NORM_H_
