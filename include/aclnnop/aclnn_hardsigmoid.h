// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_HARDSIGMOID_H_
#define TOLERA_ACLNNOP_ACLNN_HARDSIGMOID_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// (input + 3) / 6, limited to [0, 1].
aclnnStatus aclnnHardsigmoidGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                             aclOpExecutor** executor);
aclnnStatus aclnnHardsigmoid(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_HARDSIGMOID_H_
