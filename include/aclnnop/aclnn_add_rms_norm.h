// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ADD_RMS_NORM_H_
#define TOLERA_ACLNNOP_ACLNN_ADD_RMS_NORM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// sum = input + other, and then rms_norm of sum over the last axes that weight covers. rstd may be null.
aclnnStatus aclnnAddRmsNormGetWorkspaceSize(const aclTensor* input, const aclTensor* other, const aclTensor* weight,
                                            double eps, aclTensor* out, aclTensor* rstd, aclTensor* sum,
                                            uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnAddRmsNorm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ADD_RMS_NORM_H_
