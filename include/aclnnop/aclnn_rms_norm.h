// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_RMS_NORM_H_
#define TOLERA_ACLNNOP_ACLNN_RMS_NORM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// y = x * rstd * gamma, where rstd = 1 / sqrt(mean(x^2) + epsilon), over the last axes that gamma covers. A dense rstd
// needs only the right number of elements. rstd may be null.
aclnnStatus aclnnRmsNormGetWorkspaceSize(const aclTensor* x, const aclTensor* gamma, double epsilon, aclTensor* y,
                                         aclTensor* rstd, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnRmsNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_RMS_NORM_H_
