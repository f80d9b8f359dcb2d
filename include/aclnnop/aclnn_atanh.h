// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ATANH_H_
#define TOLERA_ACLNNOP_ACLNN_ATANH_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The inverse hyperbolic tangent; infinite at 1 and -1, and NaN beyond.
aclnnStatus aclnnAtanhGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                       aclOpExecutor** executor);
aclnnStatus aclnnAtanh(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ATANH_H_
