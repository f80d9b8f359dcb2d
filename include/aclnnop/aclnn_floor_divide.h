// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_FLOOR_DIVIDE_H_
#define TOLERA_ACLNNOP_ACLNN_FLOOR_DIVIDE_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// input / other, rounded toward -Inf. An integer divided by 0 gives 0, as in NumPy.
aclnnStatus aclnnFloorDivideGetWorkspaceSize(const aclTensor* input, const aclTensor* other, aclTensor* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnFloorDivide(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_FLOOR_DIVIDE_H_
