// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_MM_H_
#define TOLERA_ACLNNOP_ACLNN_MM_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// matmul of [m, k] and [k, n]. cubeMathType is ignored.
aclnnStatus aclnnMmGetWorkspaceSize(const aclTensor* input, const aclTensor* mat2, aclTensor* out, int8_t cubeMathType,
                                    uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnMm(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_MM_H_
