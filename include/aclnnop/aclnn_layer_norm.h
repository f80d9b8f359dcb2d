// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LAYER_NORM_H_
#define TOLERA_ACLNNOP_ACLNN_LAYER_NORM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// (input - mean) * rstd * weight + bias, where rstd = 1 / sqrt(variance + eps), over the last axes, whose sizes
// normalized_shape lists. The variance divides by the count. The statistics are computed in f64. weight may be null.
// bias may be null. mean may be null. rstd may be null.
aclnnStatus aclnnLayerNormGetWorkspaceSize(const aclTensor* input, const aclIntArray* normalizedShape,
                                           const aclTensor* weight, const aclTensor* bias, double eps, aclTensor* out,
                                           aclTensor* mean, aclTensor* rstd, uint64_t* workspaceSize,
                                           aclOpExecutor** executor);
aclnnStatus aclnnLayerNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LAYER_NORM_H_
