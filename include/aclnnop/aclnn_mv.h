// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_MV_H_
#define TOLERA_ACLNNOP_ACLNN_MV_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// matmul of [m, k] and [k]. cubeMathType is ignored.
aclnnStatus aclnnMvGetWorkspaceSize(const aclTensor* input, const aclTensor* vec, aclTensor* out, int8_t cubeMathType,
                                    uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnMv(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_MV_H_
