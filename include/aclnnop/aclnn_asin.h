// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ASIN_H_
#define TOLERA_ACLNNOP_ACLNN_ASIN_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The inverse sine; NaN outside [-1, 1].
aclnnStatus aclnnAsinGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                      aclOpExecutor** executor);
aclnnStatus aclnnAsin(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ASIN_H_
