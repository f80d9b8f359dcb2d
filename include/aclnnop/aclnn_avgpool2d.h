// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_AVGPOOL2D_H_
#define TOLERA_ACLNNOP_ACLNN_AVGPOOL2D_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The mean of each window over the last two axes, computed in f64. A list is (height, width), or one number for both.
// The default stride is kernel_size. A divisor_override of 0 is none. cubeMathType is ignored.
aclnnStatus aclnnAvgPool2dGetWorkspaceSize(const aclTensor* input, const aclIntArray* kernelSize,
                                           const aclIntArray* stride, const aclIntArray* padding, bool ceilMode,
                                           bool countIncludePad, int64_t divisorOverride, int8_t cubeMathType,
                                           aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnAvgPool2d(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_AVGPOOL2D_H_
