// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_THRESHOLD_H_
#define TOLERA_ACLNNOP_ACLNN_THRESHOLD_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// input where it is over threshold, and value elsewhere. Unlike in PyTorch, NaN gives value too. The result replaces
// the first argument.
aclnnStatus aclnnInplaceThresholdGetWorkspaceSize(aclTensor* input, const aclScalar* threshold, const aclScalar* value,
                                                  uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceThreshold(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_THRESHOLD_H_
