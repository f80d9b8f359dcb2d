// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_GELU_V2_H_
#define TOLERA_ACLNNOP_ACLNN_GELU_V2_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// x * (1 + erf(x / sqrt(2))) / 2, or with approximate "tanh", x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3))) / 2.
// -Inf gives the limit, -0.
aclnnStatus aclnnGeluV2GetWorkspaceSize(const aclTensor* input, int64_t approximate, aclTensor* out,
                                        uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnGeluV2(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_GELU_V2_H_
