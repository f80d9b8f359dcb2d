// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_CONVOLUTION_H_
#define TOLERA_ACLNNOP_ACLNN_CONVOLUTION_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The cross-correlation of input [n, c, ...] with weight [out channels, c / groups, ...] over one to three axes, plus
// bias. If transposed, weight is [c, out channels / groups, ...]. A list has an entry for each axis, or one for all.
// The workspace holds the unfolded input. bias may be null. cubeMathType is ignored.
aclnnStatus aclnnConvolutionGetWorkspaceSize(const aclTensor* input, const aclTensor* weight, const aclTensor* bias,
                                             const aclIntArray* stride, const aclIntArray* padding,
                                             const aclIntArray* dilation, bool transposed,
                                             const aclIntArray* outputPadding, int64_t groups, aclTensor* out,
                                             int8_t cubeMathType, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnConvolution(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_CONVOLUTION_H_
