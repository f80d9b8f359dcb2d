// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ATAN2_H_
#define TOLERA_ACLNNOP_ACLNN_ATAN2_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The angle of the point (other, input), from -pi to pi.
aclnnStatus aclnnAtan2GetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnAtan2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ATAN2_H_
