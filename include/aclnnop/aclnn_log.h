// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_LOG_H_
#define TOLERA_ACLNNOP_ACLNN_LOG_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The natural logarithm. 0 gives -Inf, and a negative number NaN.
aclnnStatus aclnnLogGetWorkspaceSize(const aclTensor* input, aclTensor* out, uint64_t* workspaceSize,
                                     aclOpExecutor** executor);
aclnnStatus aclnnLog(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// The natural logarithm. 0 gives -Inf, and a negative number NaN. The result replaces the first argument.
aclnnStatus aclnnInplaceLogGetWorkspaceSize(aclTensor* input, uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnInplaceLog(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_LOG_H_
