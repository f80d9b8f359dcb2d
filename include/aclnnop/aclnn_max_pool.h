// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_MAX_POOL_H_
#define TOLERA_ACLNNOP_ACLNN_MAX_POOL_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The largest element of each window over the last two axes. Four pads must be equal, since their order is unknown; two
// are (height, width). autoPad must be 0.
aclnnStatus aclnnMaxPoolGetWorkspaceSize(const aclTensor* input, const aclIntArray* kernelShape,
                                         const aclIntArray* strides, int64_t autoPad, const aclIntArray* pads,
                                         const aclIntArray* dilations, int64_t ceilMode, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnMaxPool(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_MAX_POOL_H_
