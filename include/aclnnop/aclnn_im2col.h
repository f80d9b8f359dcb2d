// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_IM2COL_H_
#define TOLERA_ACLNNOP_ACLNN_IM2COL_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The windows of input [n, c, h, w] as the columns of [n, c * kh * kw, windows], with zeros for the padding. n may be
// left out. A list is (height, width), or one number for both.
aclnnStatus aclnnIm2colGetWorkspaceSize(const aclTensor* input, const aclIntArray* kernelSize,
                                        const aclIntArray* dilation, const aclIntArray* padding,
                                        const aclIntArray* stride, aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor);
aclnnStatus aclnnIm2col(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_IM2COL_H_
