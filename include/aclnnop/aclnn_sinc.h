// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_SINC_H_
#define TOLERA_ACLNNOP_ACLNN_SINC_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// sin(pi * input) / (pi * input), and 1 at 0.
aclnnStatus aclnnSincGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnSinc(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_SINC_H_
