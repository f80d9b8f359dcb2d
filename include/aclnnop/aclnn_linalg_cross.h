// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LINALG_CROSS_H_
#define TOLERA_ACLNNOP_ACLNN_LINALG_CROSS_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The cross product along dim, which has length 3. The other axes broadcast. Integers wrap.
aclnnStatus aclnnLinalgCrossGetWorkspaceSize(const aclTensor* input, const aclTensor* other, int64_t dim,
                                             aclTensor* out, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnLinalgCross(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LINALG_CROSS_H_
