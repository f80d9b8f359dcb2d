// Generated from the definitions in src/ops by `make generate`. Do not edit.
#ifndef TOLERA_ACLNNOP_ACLNN_ARGSORT_H_
#define TOLERA_ACLNNOP_ACLNN_ARGSORT_H_

#include "aclnn/aclnn_base.h"

TOLERA_C_BEGIN

// The indices that sort gives.
aclnnStatus aclnnArgsortGetWorkspaceSize(const aclTensor* input, int64_t dim, bool descending, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor);
aclnnStatus aclnnArgsort(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

TOLERA_C_END

#endif  // TOLERA_ACLNNOP_ACLNN_ARGSORT_H_
